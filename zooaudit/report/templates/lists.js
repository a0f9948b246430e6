// The lists of models, of files, and of what was not compared.
// A view takes the words of the search, and returns how many rows it has and a function that draws them.

const STATUS_TONES = { rejected: "error", partial: "warning", pointer: "unknown", skipped: "unknown" };
const statusOf = ({ status }) => (STATUS_TONES[status] ? badge(STATUS_TONES[status], status) : status);
const newestOf = (model) => model.variants.filter((variant) => variant.is_newest);
const allOf = (model, key) => distinct(newestOf(model).flatMap((variant) => variant[key]));

// Its tone and its words. What was not checked is never called good.
function verdictOf(model) {
  const standing = model.incidents.filter((incident) => !incident.closed_at);
  const variants = newestOf(model);
  const doubts = model.series.filter(isDoubtful).length;
  const refused = variants.filter((variant) => variant.loads === false);
  if (refused.length) {
    const share = refused.length < variants.length && `${refused.length} of ${variants.length}`;
    const isDamaged = refused.every((variant) => variant.status === "rejected");
    return ["error", joined([share, isDamaged ? "cannot be read" : "cannot be loaded"], " ")];
  }
  if (standing.length) return [standing[0].severity, counted(standing.length, "incident")];
  if (model.series.some((series) => series.failed)) return ["warning", "failing"];
  if (variants.some((variant) => variant.status !== "ok")) return ["unknown", "not read whole"];
  if (doubts) return ["unknown", `${counted(doubts, "result")} in doubt`];
  return model.series.length ? ["good", "no incident"] : ["plain", "no incident, no results"];
}

// The least and the greatest of a figure among a model's variants.
function rangeColumn(name, key) {
  const known = (model) => newestOf(model).filter((variant) => variant[key] != null).sort((a, b) => a[key] - b[key]);
  const ends = (sorted) => joined(distinct([sorted[0], sorted.at(-1)].map((variant) => variant?.[`${key}Text`])), " – ");
  return { name, kind: "number", key: (model) => known(model).at(-1)?.[key], cell: (model) => ends(known(model)) };
}

function modelsView(words) {
  const rows = matching(models(), words, (model) => [
    model.name,
    verdictOf(model)[1],
    model.variants.flatMap((each) => [each.path, each.precision, each.framework, each.status, each.license, ...each.owners]),
  ]);
  const listColumn = (name, key) => ({ name, kind: "names", key: (model) => joined(allOf(model, key), ", ") || null });
  const columns = [
    { name: "Model", kind: "prose", key: (model) => model.name, cell: (model) => modelLink(model.name) },
    { name: "Verdict", key: (model) => verdictOf(model).join(), cell: (model) => badge(...verdictOf(model)) },
    listColumn("Format", "framework"),
    listColumn("Precision", "precision"),
    rangeColumn("Size", "bytes"),
    rangeColumn("Parameters", "parameters"),
    rangeColumn("MACs", "macs"),
    { name: "Results", kind: "number", key: (model) => model.series.length, cell: (model) => thousands(model.series.length) },
    listColumn("Licence", "license"),
    listColumn("Owners", "owners"),
  ];
  const filled = () => columns.filter((column) => rows.some((model) => column.key(model) != null));
  return [rows.length, () => table("Models", filled(), rows)];
}

function filesView(words, status) {
  const rows = matching(data.files(), words, (file) => [file.path, file.status, file.format, file.model, file.reason]);
  const columns = [
    { name: "File", kind: "prose", key: (file) => file.path, cell: (file) => (file.model ? modelLink(file.model, pathOf(file.path)) : pathOf(file.path)) },
    { name: "Status", key: (file) => file.status, cell: statusOf },
    { name: "Format", key: (file) => file.format },
    { name: "Size", kind: "number", key: (file) => file.size, cell: (file) => file.sizeText },
    { name: "Reason", kind: "prose", key: (file) => file.reason },
  ];
  return [rows.length, () => narrowed("files", "Status", rows, (file) => file.status, status, (some) => table("Files", columns, some))];
}

function uncheckedView(words, reason) {
  const rows = matching(data.uncompared(), words, (row) => [row.compares, row.subject, row.path, row.model, row.reason]);
  const subject = (row) => (row.model ? modelLink(row.model, row.subject) : row.subject !== row.path && row.subject);
  const columns = [
    { name: "What", kind: "prose", key: (row) => row.subject ?? row.path, cell: (row) => [subject(row), pathOf(row.path)] },
    { name: "Among", key: (row) => row.compares },
    { name: "Why it was not compared", kind: "prose", key: (row) => row.reason },
    { name: "Last value", kind: "number", key: (row) => row.measured_at },
  ];
  const draw = (some) => table("Not compared", columns, some);
  return [rows.length, () => narrowed("unchecked", "Reason", rows, (row) => row.reason, reason, draw)];
}
