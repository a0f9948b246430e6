// The grid of models by devices.

const isDoubtful = (series) => Boolean(series.failed || series.stale || series.reason);
const toneOf = (series) =>
  joined([series.incident && `flagged ${incidentsById().get(series.incident).severity}`, isDoubtful(series) && "doubtful"], " ");

// All that a reader must know before trusting the value.
function remarks(series) {
  const remark = (mark, text) => text && small(html("b", { class: "mark" }, mark), mark === "failed" ? " " : ": ", text);
  return [
    series.incident && html("small", { class: "moved" }, series.moved ?? "incident", " ", incidentLink(series.incident)),
    remark("failed", series.failed),
    remark("stale", series.stale),
    !series.failed && remark("not compared", series.reason),
    series.day && series.day < newestDay() && small(`value of ${series.day}`),
  ];
}

// One line for each model, variant and metric. Two series of one name and device need a second line.
function linesOf(rows) {
  const lines = [];
  for (const own of grouped(rows, (row) => joined([row.model, variantOf(row), metricOf(row), row.unit], "\n")).values()) {
    const first = lines.length;
    for (const [place, alike] of grouped(own, placeOf)) {
      alike.forEach((row, extra) => (lines[first + extra] ??= { named: row, cells: new Map() }).cells.set(place, row));
    }
  }
  return lines;
}

// In a search an empty cell may only have been filtered out, so it is not called a gap.
function grid(rows, isWhole) {
  function nameCell({ named }) {
    const about = named.metric ? [variantOf(named), metricOf(named), named.higher && "higher is better"] : ["no results"];
    return html("th", { scope: "row" }, modelLink(named.model), small(joined(about)));
  }

  function column([place, own]) {
    const metrics = new Set(own.map((row) => row.metric));

    function cell({ named, cells }) {
      const series = cells.get(place);
      // It is a gap only if other models have this metric here.
      if (!series) return html("td", { class: "gap" }, isWhole && (!named.metric || metrics.has(named.metric)) && "no result");
      const figure = html("span", { class: "figure" }, html("span", {}, series.text ?? "–"), trendLine(series));
      return html("td", { class: toneOf(series), "data-label": place }, figure, remarks(series));
    }

    return { name: [own[0].device ?? "no device", small(own[0].runtime)], key: (line) => line.cells.get(place)?.value, cell };
  }

  // Devices with an incident come first, as the rows do, so that the worst is in the first screen.
  const places = [...grouped(rows, placeOf)];
  const calm = places.filter(([, own]) => !own[0].incident).sort(([a], [b]) => collator.compare(a, b));
  const columns = [...places.filter(([, own]) => own[0].incident), ...calm].map(column);
  const unmeasured = isWhole ? models().filter((model) => !model.series.length) : [];
  const lines = [...linesOf(rows), ...unmeasured.map(({ name }) => ({ named: { model: name }, cells: new Map() }))];
  return table("Results", [{ name: "Model", key: (line) => line.named.model, cell: nameCell }, ...columns], lines, "grid");
}

function resultsView(words, metric) {
  const rows = matching(data.series(), words, (row) => [
    row.model, row.precision, row.variant, placeOf(row), row.metric, metricOf(row), row.file,
    row.failed && `failed ${row.failed}`, row.stale && "stale", row.reason && `not compared ${row.reason}`,
  ]);
  return [rows.length, () => narrowed("results", "Metric", rows, metricOf, metric, (some) => grid(some, !words.length))];
}
