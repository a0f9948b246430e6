// Tables that sort, and that draw their rows only as the reader scrolls to them.

const CELLS_AT_ONCE = 400;
let printing = false;

// Returns a button that draws further items into `holder`, and does so by itself when it is nearly in view.
function gradually(holder, items, draw, atOnce) {
  const button = html("button", { type: "button", class: "more", onclick: drawMore });
  const near = { root: holder.closest(".scroll"), rootMargin: "300px" };
  const watcher = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && drawMore(), near);
  let drawn = 0;

  function drawMore() {
    const until = printing ? items.length : Math.min(drawn + atOnce, items.length);
    while (drawn < until) holder.append(draw(items[drawn++]));
    button.textContent = `Show more (${thousands(items.length - drawn)} left)`;
    button.hidden = drawn === items.length;
    watcher.disconnect();
    if (!button.hidden) watcher.observe(button);
  }

  holder.replaceChildren();
  drawMore();
  return button;
}

// What is unknown comes last in either direction.
function compare(a, b, direction) {
  if (a == null || b == null) return (a == null) - (b == null);
  return direction * (typeof a === "number" ? a - b : collator.compare(a, b));
}

// Makes the headings of the table in `region` sort it. Returns the function that shows a list of rows.
function sortable(region, keyOf, draw, atOnce) {
  const { tHead, tBodies } = region.querySelector("table");
  const headings = [...tHead.rows[0].cells];
  let shown = [];

  function show(rows) {
    shown = rows;
    region.querySelector(".more")?.remove();
    region.append(gradually(tBodies[0], rows, draw, atOnce));
    region.scrollTop = 0;
  }

  function sort(column) {
    const direction = headings[column].ariaSort === "ascending" ? -1 : 1;
    for (const heading of headings) heading.ariaSort = null;
    headings[column].ariaSort = direction > 0 ? "ascending" : "descending";
    const keyed = shown.map((row) => [keyOf(row, column), row]);
    show(keyed.sort((a, b) => compare(a[0], b[0], direction)).map(([, row]) => row));
  }

  headings.forEach((heading, column) =>
    heading.append(html("button", { type: "button", onclick: () => sort(column) }, [...heading.childNodes])),
  );
  return show;
}

// A column has a `name`, a `key` to sort by, and perhaps a `cell` that shows more than the key, and a `kind`.
function table(label, columns, rows, kind = "data") {
  const heading = ({ name, kind }) => html("th", { scope: "col", class: kind === "number" && kind }, name);
  const region = html(
    "div",
    { class: "scroll", role: "region", "aria-label": label, tabindex: 0 },
    html("table", { class: kind }, html("thead", {}, html("tr", {}, columns.map(heading))), html("tbody", {})),
  );

  function cell({ name, key, cell = key, kind }, row) {
    const content = cell(row);
    if (content instanceof HTMLTableCellElement) return content;
    const isUnknown = kind === "number" && !content;
    return html("td", { class: isUnknown ? "number unknown-figure" : kind, "data-label": kind === "number" && name }, content);
  }

  const draw = (row) => html("tr", {}, columns.map((column) => cell(column, row)));
  const atOnce = Math.max(15, Math.ceil(CELLS_AT_ONCE / columns.length));
  sortable(region, (row, column) => columns[column].key(row), draw, atOnce)(rows);
  return region;
}

// Brings a table that was written into the page to life. Returns the function that filters it and counts its rows.
function writtenTable(region) {
  const { tHead, tBodies } = region.querySelector("table");
  const rows = [...tBodies[0].rows];
  // On a phone the cells flow as text, where a figure needs its heading beside it.
  for (const heading of tHead.querySelectorAll(".number")) {
    for (const row of rows) row.cells[heading.cellIndex].dataset.label = heading.textContent;
  }

  function keyOf(row, column) {
    const { dataset, textContent } = row.cells[column];
    return "key" in dataset ? (dataset.key ? Number(dataset.key) : null) : textContent;
  }

  const show = sortable(region, keyOf, (row) => row, Infinity);
  return (words) => {
    const found = matching(rows, words, (row) => [...row.cells].map((cell) => cell.textContent));
    show(found);
    region.hidden = !found.length;
    return found.length;
  };
}

// Draws the rows under a picker that narrows them to one group. The choice becomes part of the page's address.
function narrowed(view, label, rows, groupOf, chosen, draw) {
  const groups = grouped(rows, groupOf);
  const holder = html("div", {}, draw(groups.get(chosen) ?? rows));
  const options = [["", rows], ...groups].map(([name, own]) => [name, `${name || "All"} (${thousands(own.length)})`]);

  function choose(name) {
    replace(holder, draw(groups.get(name) ?? rows));
    if (location.hash.startsWith(`#${view}`)) history.replaceState(null, "", `#${view}/${encodeURIComponent(name)}`);
  }

  return [groups.size > 1 && html("p", { class: "pickers" }, picker(label, options, chosen, choose)), holder];
}
