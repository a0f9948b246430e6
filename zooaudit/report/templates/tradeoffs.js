// Speed against accuracy on one device, with the variants that no other beats in both.

const measureOf = (row) => metricOf(row) + (row.unit && row.unit !== "s" ? ` (${row.unit})` : "");
const goodness = (series) => (series.higher ? series.value : -series.value);

// Each speed with the accuracy of the same variant: as measured on that device, or else on another.
function pairsOf(speeds, accuracies) {
  const sameModel = (row) => `${row.model}\n${row.precision}\n${row.file}`;
  const scores = grouped(accuracies, sameModel);
  const pairs = speeds.flatMap((speed) => {
    const settings = (speed.variant ?? "").split(",");
    const keys = settings.map((setting) => setting.split("=")[0]);
    const agrees = (setting) => !setting || settings.includes(setting) || !keys.includes(setting.split("=")[0]);
    const own = (scores.get(sameModel(speed)) ?? []).filter((row) => (row.variant ?? "").split(",").every(agrees));
    const here = own.filter((row) => placeOf(row) === placeOf(speed));
    const fitting = here.length ? here : own;
    // Scores under different settings, such as two data sets, are each a point of their own.
    return [...grouped(fitting, (row) => row.variant).values()].map((alike) => {
      const accuracy = alike.reduce((newest, row) => (row.day > newest.day ? row : newest));
      const variant = distinct([speed, accuracy].flatMap((row) => variantOf(row).split(", ")));
      return { speed, accuracy, variant: joined(variant, ", "), isDoubtful: [speed, accuracy].some((row) => row.stale || row.failed) };
    });
  });
  pairs.sort((a, b) => goodness(b.speed) - goodness(a.speed) || goodness(b.accuracy) - goodness(a.accuracy));
  let best = -Infinity;
  for (const pair of pairs) {
    pair.isBest = !pair.isDoubtful && goodness(pair.accuracy) > best;
    if (pair.isBest) best = goodness(pair.accuracy);
  }
  return pairs;
}

// Places values from 4 to 96. Its labels are measured values that lie well apart, so they are already in words.
function axisOf(rows, scale, apart) {
  const sorted = [...rows].sort((a, b) => a.value - b.value);
  const [low, high] = [scale(sorted[0].value), scale(sorted.at(-1).value)];
  const at = (row) => (high > low ? 4 + (92 * (scale(row.value) - low)) / (high - low) : 50);
  const labelled = [sorted[0]];
  for (const row of sorted) if (at(row) - at(labelled.at(-1)) >= apart && at(row) <= 96 - apart) labelled.push(row);
  if (high > low) labelled.push(sorted.at(-1));
  return { at, labels: labelled.map((row) => ({ at: at(row), label: row.text })) };
}

function scatter(pairs, ownModel) {
  const [{ speed, accuracy }] = pairs;
  const isNarrow = innerWidth < 700;
  const across = axisOf(pairs.map((pair) => pair.speed), Math.log, isNarrow ? 40 : 14);
  const up = axisOf(pairs.map((pair) => pair.accuracy), Number, 16);
  const place = (pair) => [across.at(pair.speed), 100 - up.at(pair.accuracy)];
  const nameOf = (pair) => joined([pair.speed.model, pair.variant], " ");
  const isOwn = (pair) => pair.speed.model === ownModel;

  function dot(pair) {
    const [x, y] = place(pair);
    const kind = joined([pair.isBest ? "best" : "beaten", isOwn(pair) && "own", pair.isDoubtful && "doubtful"], " ");
    const title = svg("title", {}, `${nameOf(pair)}: ${pair.speed.text}, ${pair.accuracy.text}`);
    const circle = svg("circle", { cx: `${x}%`, cy: `${y}%`, r: pair.isBest || isOwn(pair) ? 5 : 3.5, class: kind }, title);
    return svg("a", { href: modelHash(pair.speed.model), tabindex: -1 }, circle);
  }

  // A name is left out where it would lie on another.
  const named = [];
  function name(pair) {
    const [x, y] = place(pair);
    if (named.some(([left, top]) => Math.abs(left - x) < (isNarrow ? 60 : 14) && Math.abs(top - y) < 5)) return null;
    named.push([x, y]);
    const [letters, most] = [[...nameOf(pair)], isNarrow ? 14 : 28];
    const text = letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : nameOf(pair);
    // Left of the line there are no points, so a name goes there if it fits.
    const width = text.length * (/[\u2e80-\uffff]/.test(text) ? 11 : 6.5);
    const anchor = (x / 100) * (isNarrow ? 260 : 560) + 20 > width ? "end" : "start";
    return svg("text", { class: "name", x: `${x}%`, y: `${y}%`, dy: -9, "text-anchor": anchor }, text);
  }

  const best = pairs.filter((pair) => pair.isBest);
  const anchor = (at) => (at < 10 ? "start" : at > 90 ? "end" : "middle");
  const direction = (row) => `${metricOf(row)}, ${row.higher ? "higher" : "lower"} is better`;
  return html(
    "figure",
    { class: "scatter card" },
    html("figcaption", { class: "faint" }, `↑ ${direction(accuracy)}`),
    plot(
      up.labels.map(({ at, label }) => ({ at: 100 - at, label })),
      { role: "img", "aria-label": `${metricOf(accuracy)} against ${metricOf(speed)} on ${placeOf(speed)}` },
      across.labels.map(({ at, label }) => [
        svg("line", { class: "rule", x1: `${at}%`, x2: `${at}%`, y2: "100%" }),
        svg("text", { x: `${at}%`, y: "100%", dy: 14, "text-anchor": anchor(at) }, label),
      ]),
      stretched({}, best.map(place).join(" ")),
      [pairs.filter((pair) => !pair.isBest), best].map((some) => some.map(dot)),
      [...pairs.filter(isOwn), ...(pairs.length > 12 ? best : [...best, ...pairs])].map(name),
    ),
    html("p", { class: "faint legend across" }, `→ ${direction(speed)}, on a logarithmic scale`),
    html("p", { class: "faint legend" }, "The line joins the variants that no other beats in both. ",
      pairs.some((pair) => pair.isDoubtful) && "A hollow point is stale or failing, and does not count."),
  );
}

function pairTable(pairs) {
  const figure = (side) => ({
    name: metricOf(pairs[0][side]),
    kind: "number",
    key: (pair) => pair[side].value,
    cell: (pair) => [pair[side].text, pair[side].device && placeOf(pair[side]) !== placeOf(pair.speed) && small(`on ${placeOf(pair[side])}`)],
  });
  const standing = (pair) => (pair.isBest ? "unbeaten" : pair.isDoubtful ? "stale or failing" : null);
  const columns = [
    { name: "Model", kind: "prose", key: (pair) => pair.speed.model, cell: (pair) => [modelLink(pair.speed.model), " ", faint(pair.variant)] },
    figure("speed"),
    figure("accuracy"),
    { name: "Standing", key: standing, cell: (pair) => standing(pair) && badge(pair.isBest ? "news" : "plain", standing(pair)) },
    { name: "File", kind: "prose", key: (pair) => pair.speed.file, cell: (pair) => pathOf(pair.speed.file) },
  ];
  return table("Speed and accuracy", columns, [...pairs].sort((a, b) => b.isBest - a.isBest));
}

// With `model`, only its devices and metrics are offered, and its points stand out. Null if nothing can be paired.
function tradeoffs(model) {
  const accuracies = data.series().filter((row) => row.axis === "accuracy" && row.value != null);
  const scored = new Set(accuracies.map((row) => row.model));
  const speeds = data.series().filter((row) => row.axis === "speed" && row.value > 0 && scored.has(row.model));
  const offered = (rows, keyOf) =>
    [...grouped(rows.filter((row) => !model || row.model === model), keyOf)].sort((a, b) => b[1].length - a[1].length).map(([key]) => key);
  if (!offered(speeds, placeOf).length) return null;
  const chosen = {};
  const holder = html("div", {});

  function draw(changed) {
    const pickers = [];
    function narrow(label, rows, keyOf) {
      const keys = offered(rows, keyOf);
      if (!keys.includes(chosen[label])) chosen[label] = keys[0];
      const options = keys.sort(collator.compare).map((key) => [key, key]);
      pickers.push(picker(label, options, chosen[label], (key) => ((chosen[label] = key), draw(label))));
      return rows.filter((row) => keyOf(row) === chosen[label]);
    }
    const pairs = pairsOf(narrow("Speed", narrow("Device", speeds, placeOf), measureOf), narrow("Accuracy", accuracies, measureOf));
    const picture = pairs.length ? [scatter(pairs, model), !model && pairTable(pairs)] : empty("No variant has both of these results.");
    replace(holder, html("p", { class: "pickers" }, pickers), picture);
    if (changed) holder.querySelector(`select[aria-label=${changed}]`).focus();
  }

  draw();
  return holder;
}

function tradeoffsView(words) {
  return [words.length ? 0 : 1, () => tradeoffs() ?? empty("No model has both a speed and an accuracy among its results.")];
}
