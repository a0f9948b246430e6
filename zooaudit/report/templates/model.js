// The page of one model.

const part = (heading, content) => content && [html("h3", {}, heading), content];
const pathColumn = { name: "File", kind: "prose", key: (row) => row.path, cell: (row) => pathOf(row.path) };
const textColumn = (name, key, kind) => ({ name, kind, key: (row) => row[key] });
const tableOf = (label, columns, rows) => rows.length > 0 && part(label, table(label, columns, rows));

function facts(model) {
  const hasFiles = model.variants.length > 0;
  const isRefused = newestOf(model).some((variant) => variant.license_allowed === false);
  const sizes = rangeColumn("Size", "bytes").cell(model);
  const listed = [
    ["Variants", hasFiles ? joined(allOf(model, "precision"), ", ") || "precision unknown" : "no file in the zoo"],
    ["Size", sizes],
    ["Licence", hasFiles && [joined(allOf(model, "license"), ", ") || "none stated", " ", isRefused && badge("warning", "not allowed")]],
    ["Owners", joined(allOf(model, "owners"), ", ")],
    ["Results", model.series.length ? `${thousands(model.series.length)} on ${counted(distinct(model.series.map((row) => row.device ?? " ")).length, "device")}` : "none"],
  ];
  const fact = ([name, value]) => value && html("div", {}, html("dt", {}, name), html("dd", {}, value));
  return html("dl", { class: "facts card" }, listed.map(fact));
}

function variantTable(variants) {
  const figure = (name, key) => ({ name, kind: "number", key: (row) => row[key], cell: (row) => row[`${key}Text`] });
  const loads = (row) =>
    row.status === "rejected" || row.status === "pointer" ? statusOf(row)
    : row.loads == null ? faint("cannot tell if it loads")
    : badge(...(row.loads ? ["good", "loads"] : ["error", "cannot be loaded"]));
  const cause = (row) => row.status !== "ok" && data.files().find((file) => file.path === row.path)?.reason;
  const about = (row) => joined([row.framework, row.is_newest ? `since ${row.changed_at}` : "an older version", row.unknown_reason, cause(row)]);
  const columns = [
    { ...pathColumn, cell: (row) => [pathOf(row.path), small(about(row))] },
    textColumn("Precision", "precision"),
    figure("Size", "bytes"),
    figure("Operators", "ops"),
    figure("Parameters", "parameters"),
    figure("MACs", "macs"),
    variants.some((row) => row.convs) && {
      name: "Convolutions tuned",
      kind: "number",
      key: (row) => row.convs && row.convs_tuned / row.convs,
      cell: (row) => row.convs && `${thousands(row.convs_tuned)} of ${thousands(row.convs)}`,
    },
    distinct(variants.map((row) => row.license ?? " ")).length > 1 && textColumn("Licence", "license", "names"),
    { name: "Verdict", key: (row) => String(row.loads), cell: (row) => [loads(row), small(row.runtime && `on ${row.runtime}`), small(row.refusals)] },
  ];
  return tableOf("Variants", columns.filter(Boolean), variants);
}

function resultCards(series) {
  function card(row) {
    const name = html("span", {}, html("b", {}, placeOf(row)), small(joined([variantOf(row), metricOf(row)])));
    const value = html("span", { class: "number" }, html("b", { class: "value" }, row.text ?? "–"), small(row.baseline && `baseline ${row.baseline}`));
    return html(
      "figure",
      { class: `result card ${toneOf(row)}` },
      html("figcaption", {}, name, value),
      html("div", {}, remarks(row)),
      row.days && historyChart(row),
    );
  }

  const byName = (a, b) => collator.compare(...[a, b].map((row) => joined([placeOf(row), row.metric, variantOf(row)])));
  const sorted = [...series.filter((row) => row.incident), ...series.filter((row) => !row.incident).sort(byName)];
  const holder = html("div", { class: "results" });
  return series.length > 0 && part("Results by device", [holder, gradually(holder, sorted, card, 24)]);
}

function incidentTable(incidents) {
  const columns = [
    { name: "Incident", kind: "prose", key: (row) => row.id, cell: (row) => [incidentLink(row.id), " ", row.title] },
    { name: "Severity", key: (row) => row.severity, cell: (row) => badge(row.closed_at ? "plain" : row.severity, row.severity) },
    textColumn("State", "state"),
    textColumn("Opened", "opened_at"),
  ];
  return tableOf("Incidents", columns, incidents);
}

// Variants with the same inputs and outputs share their rows.
function interfaceTable(ports) {
  const words = (port) => joined([port.direction, port.name, port.dtype, port.shape]);
  const files = [...grouped(ports, (port) => port.path).values()];
  const kinds = [...grouped(files, (own) => own.map(words).join("\n")).values()];
  const rows = kinds.flatMap((alike) => alike[0].map((port) => ({ ...port, paths: alike.map(([first]) => first.path) })));
  const columns = [
    { name: "Direction", key: (row) => row.direction, cell: (row) => [row.direction, row.ports > 20 && small(`one of ${thousands(row.ports)}`)] },
    textColumn("Name", "name", "names"),
    textColumn("Type", "dtype"),
    textColumn("Shape", "shape", "names"),
    kinds.length > 1 && { ...pathColumn, cell: (row) => row.paths.map(pathOf) },
  ];
  return tableOf("Interface", columns.filter(Boolean), rows);
}

function modelPage(name) {
  const model = models().find((each) => each.name === name);
  if (!model) return [html("h2", {}, name), empty("This report has no model of that name. The search may find it under another.")];
  const own = (rows) => rows.filter((row) => row.model === name);
  const editColumns = [
    { name: "Date", key: (edit) => edit.version_at, cell: (edit) => [edit.version_at, small(edit.commit?.slice(0, 10))] },
    { name: "What changed", kind: "prose", key: (edit) => edit.path, cell: (edit) => [html("div", {}, edit.summary), pathOf(edit.path)] },
  ];
  return [
    html("div", { class: "heading" }, html("h2", { tabindex: -1 }, name), badge(...verdictOf(model))),
    facts(model),
    incidentTable(model.incidents),
    variantTable(model.variants),
    resultCards(model.series),
    part("Speed against accuracy", tradeoffs(name)),
    interfaceTable(own(data.interfaces())),
    tableOf("Edits", editColumns, own(data.edits())),
    tableOf("Package", [pathColumn, textColumn("Role", "role"), textColumn("Problem", "problem", "prose")], own(data.packages())),
  ];
}
