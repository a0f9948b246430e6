// Sorting, filtering and folding of tables, and links to incidents. The page reads well without any of it.
"use strict";

const FOLDED_ROWS = 12;
const FILTER_FROM_ROWS = 5;
const collator = new Intl.Collator(undefined, { numeric: true });

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

// Cells of numbers have a data-key; an empty one is unknown, and comes last in either direction.
function compare(a, b, direction) {
  if (!("key" in a.dataset)) return direction * collator.compare(a.textContent, b.textContent);
  const [x, y] = [a.dataset.key, b.dataset.key];
  return x === "" || y === "" ? (x === "") - (y === "") : direction * (x - y);
}

function enliven(table) {
  const region = table.parentElement;
  const rows = [...table.tBodies[0].rows];
  const headings = [...table.tHead.rows[0].cells];
  const filter = element("input", { type: "search", placeholder: "Filter" });
  const count = element("span", { className: "faint", role: "status" });
  const more = element("button", { className: "more", type: "button" });
  let folded = rows.length > FOLDED_ROWS + 3;

  function show() {
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    let matches = 0;
    for (const row of rows) {
      const text = words.length ? [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase() : "";
      const fits = words.every((word) => text.includes(word));
      matches += fits;
      row.hidden = !fits || (folded && matches > FOLDED_ROWS);
    }
    count.textContent = words.length ? `${matches} of ${rows.length} rows` : "";
    more.textContent = `Show all ${matches} rows`;
    more.hidden = !folded || matches <= FOLDED_ROWS;
  }

  function sort(column) {
    const direction = headings[column].ariaSort === "ascending" ? -1 : 1;
    for (const heading of headings) heading.ariaSort = null;
    headings[column].ariaSort = direction > 0 ? "ascending" : "descending";
    rows.sort((a, b) => compare(a.cells[column], b.cells[column], direction));
    table.tBodies[0].append(...rows);
    show();
  }

  headings.forEach((heading, column) => {
    const button = element("button", { type: "button", onclick: () => sort(column) });
    button.append(...heading.childNodes);
    heading.append(button);
    // On a phone the cells flow as text, where a figure needs its heading beside it.
    if (heading.matches(".number")) for (const row of rows) row.cells[column].dataset.label = button.textContent;
  });
  if (rows.length >= FILTER_FROM_ROWS) {
    const bar = element("div", { className: "filter" });
    filter.ariaLabel = `Filter ${region.ariaLabel}`;
    filter.oninput = show;
    bar.append(filter, count);
    region.before(bar);
  }
  more.onclick = () => {
    folded = false;
    show();
    region.focus({ preventScroll: true });
  };
  region.reveal = () => {
    [folded, filter.value] = [false, ""];
    show();
  };
  region.after(more);
  show();
}

function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  if (target.matches("details")) target.open = true;
  if (target.hidden) target.closest(".scroll").reveal();
  target.scrollIntoView();
}

document.querySelectorAll("table.data").forEach(enliven);
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("click", (event) => reveal(event.target.closest("a")?.hash ?? ""));
reveal(location.hash);
