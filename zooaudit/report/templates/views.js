// Shows the part of the report that the address names: #models, #files/skipped, #model/NAME, #incident-5,
// #search/WORDS or #all. Without scripts, all parts that were written into the page follow each other.

const VIEWS = { models: modelsView, results: resultsView, tradeoffs: tradeoffsView, unchecked: uncheckedView, files: filesView };
const sections = [...document.querySelectorAll("main > section")];
const search = document.getElementById("search");
const reportTitle = document.title;
const filters = new Map();
let beforeSearch = "#incidents";

function address() {
  const [name, ...rest] = location.hash.slice(1).split("/");
  try {
    return [name, decodeURIComponent(rest.join("/"))];
  } catch {
    return [name, rest.join("/")]; // a link that was cut short
  }
}

// Draws the rows of a section that hold the words, and returns how many there are.
function draw(section, words, choice) {
  if (!filters.has(section)) filters.set(section, [...section.querySelectorAll(".written")].map(writtenTable));
  let count = filters.get(section).reduce((sum, filter) => sum + filter(words), 0);
  const cards = [...section.querySelectorAll(".incident")];
  const found = matching(cards, words, (card) => [card.dataset.about, card.querySelector("summary").textContent]);
  for (const card of cards) card.hidden = !found.includes(card);
  if (section.id in VIEWS) {
    const [rows, content] = VIEWS[section.id](words, choice);
    replace(section.querySelector(".live"), rows > 0 && content());
    count = rows || count;
  }
  return count + found.length;
}

function show() {
  const [name, choice] = address();
  const words = name === "search" ? wordsOf(choice) : [];
  const view = words.length || name === "all" || sections.some(({ id }) => id === name) ? name : "incidents";
  const counts = [];
  document.body.dataset.view = view;
  document.title = view === "model" ? `${choice} · ${reportTitle}` : reportTitle;
  if (view !== "search") beforeSearch = location.hash || "#incidents";
  if (search.value !== (name === "search" ? choice : "")) search.value = name === "search" ? choice : "";

  for (const section of sections) {
    const isModel = section.id === "model";
    section.hidden = section.id !== view && (isModel || !["search", "all"].includes(view));
    if (section.hidden) continue;
    if (isModel) replace(section.querySelector(".live"), modelPage(choice));
    const count = isModel || draw(section, words, section.id === view ? choice : "");
    section.hidden = view === "search" && !count;
    if (view === "search" && count) counts.push(`${section.querySelector("h2").textContent}: ${thousands(count)}`);
  }
  document.getElementById("found").textContent = view === "search" ? joined(counts) || "Nothing holds all of these words." : "";
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${view === "model" ? "models" : view}` ? "page" : null;
  }
}

function go() {
  show();
  const target = location.hash.startsWith("#incident-") && document.getElementById(location.hash.slice(1));
  document.querySelector(".target")?.classList.remove("target");
  if (!target) return scrollTo(0, 0);
  target.open = true;
  target.classList.add("target");
  target.scrollIntoView();
}

// A search is one step in the browser's history, however many keys it took.
search.oninput = () => {
  const hash = search.value ? `#search/${encodeURIComponent(search.value.toWellFormed?.() ?? search.value)}` : beforeSearch;
  history[address()[0] === "search" ? "replaceState" : "pushState"](null, "", hash);
  go();
};
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select") || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  search.focus();
});
addEventListener("hashchange", () => {
  go();
  document.querySelector("#model:not([hidden]) h2")?.focus({ preventScroll: true });
});
addEventListener("click", (event) => event.target.closest("a")?.hash === location.hash && go());
addEventListener("beforeprint", () => {
  printing = true;
  for (const button of document.querySelectorAll(".more:not([hidden])")) button.click();
  for (const card of document.querySelectorAll(".incident")) card.open = true;
  printing = false;
});

search.hidden = false;
go();
