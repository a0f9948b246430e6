// Draws the last nights of a series, as a small trend line or as a chart.

const DAY_MS = 86400e3;
const dayBefore = (day, days) => new Date(Date.parse(day) - days * DAY_MS).toISOString().slice(0, 10);

// Places are percentages. The values fill the share `span` of the height.
function nightsOf(series, span) {
  const [days, heights] = [JSON.parse(series.days), JSON.parse(series.heights)];
  const y = (height) => 50 - span * (height - 49.5);
  const x = (before) => (days.at(-1) ? 100 - (100 * before) / days.at(-1) : 50);
  const dots = days.map((before, at) => ({ x: x(before).toFixed(1), y: y(heights[at]).toFixed(1), before }));
  return { y, dots, points: dots.map((dot) => `${dot.x},${dot.y}`).join(" ") };
}

const stretched = (attributes, points) =>
  svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", ...attributes }, svg("polyline", { points }));

function trendLine(series) {
  const nights = series.days && nightsOf(series, series.span);
  return nights?.dots.length > 1 && stretched({ class: "trend", "aria-hidden": "true" }, nights.points);
}

// The hidden copies of the labels make the margin as wide as the longest of them.
function plot(levels, attributes, ...children) {
  const rules = levels.map(({ at, label }) => [
    svg("line", { class: "rule", x2: "100%", y1: `${at}%`, y2: `${at}%` }),
    svg("text", { x: -6, y: `${at}%`, dy: 4, "text-anchor": "end" }, label),
  ]);
  const margin = html("div", { class: "margin", "aria-hidden": "true" }, levels.map(({ label }) => html("div", {}, label)));
  return html("div", { class: "plot" }, margin, svg("svg", { class: "chart", ...attributes }, rules, children));
}

function historyChart(series) {
  const isFlat = series.low === series.high;
  const { y, dots, points } = nightsOf(series, isFlat ? 0 : Math.min(0.9, Math.max(0.3, 2.7 * series.span)));
  const levels = [{ at: y(0), label: series.low }, { at: y(99), label: series.high }].slice(isFlat ? 1 : 0);
  const date = (x, anchor, day) => svg("text", { x, y: "100%", dy: 14, "text-anchor": anchor }, day);
  const base = series.base != null && `${y(series.base)}%`;

  function dot({ x, y, before }) {
    const day = dayBefore(series.day, before);
    const isBad = series.badFrom && day >= series.badFrom;
    return svg("circle", { cx: `${x}%`, cy: `${y}%`, r: isBad ? 3 : 2, class: isBad && "bad" }, svg("title", {}, day));
  }

  return plot(
    levels,
    { role: "img", "aria-label": `${counted(dots.length, "night")} between ${series.low} and ${series.high}` },
    base && svg("line", { class: "baseline", x2: "100%", y1: base, y2: base }),
    stretched({}, points),
    dots.map(dot),
    dots.length > 1
      ? [date(0, "start", dayBefore(series.day, dots.at(-1).before)), date("100%", "end", series.day)]
      : date("50%", "middle", series.day),
  );
}
