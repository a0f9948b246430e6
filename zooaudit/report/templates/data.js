// The tables that embedding.py wrote into the page, and the search in them.

function unpacked(table) {
  const columns = Object.entries(table);
  const rows = (columns[0]?.[1].rows ?? []).map(() => ({}));
  for (const [key, column] of columns) column.rows.forEach((number, at) => (rows[at][key] = column.values[number]));
  return rows;
}

// Each table is unpacked when it is first needed.
function once(make) {
  let made;
  return () => (made ??= make());
}
const embedded = once(() => JSON.parse(document.getElementById("data").textContent));
const data = Object.fromEntries(
  ["series", "models", "variants", "interfaces", "packages", "edits", "files", "uncompared", "incidents"].map(
    (name) => [name, once(() => unpacked(embedded()[name]))],
  ),
);

function grouped(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  }
  return groups;
}

const incidentsById = once(() => new Map(data.incidents().map((incident) => [incident.id, incident])));
const models = once(() => {
  const [variants, series] = [data.variants(), data.series()].map((rows) => grouped(rows, (row) => row.model));
  return data.models().map(({ name, incidents }) => ({
    name,
    incidents: incidents.map((id) => incidentsById().get(id)),
    variants: variants.get(name) ?? [],
    series: series.get(name) ?? [],
  }));
});
const newestDay = once(() => data.series().reduce((day, row) => (row.day > day ? row.day : day), ""));

const collator = new Intl.Collator(undefined, { numeric: true });
const placeOf = (row) => joined([row.device, row.runtime], " / ") || "no device";
const metricOf = (row) => row.metric.replaceAll("_", " ") + (row.kind === "profile" ? " (profile)" : "");
const variantOf = (row) =>
  joined([!row.variant?.includes(row.precision) && row.precision, row.variant?.replace(/(^|,)precision=/, "$1").replaceAll(",", ", ")], ", ");

// Letter case, accents and the width of letters make no difference.
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const wordsOf = (text) => folded(text).split(/\s+/).filter(Boolean);

// The rows that hold all of the words. `partsOf` gives the texts of a row.
function matching(rows, words, partsOf) {
  if (!words.length) return rows;
  return rows.filter((row) => {
    row.searched ??= folded(joined(partsOf(row).flat(), " "));
    return words.every((word) => row.searched.includes(word));
  });
}
