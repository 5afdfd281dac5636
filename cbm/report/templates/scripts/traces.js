// Curves as Plotly's traces. A curve is {x, y}, with null for a gap; a forecast may also have `low` and `high`.
const FEW_POINTS = 40;

const hoverText = (value) => (value === null ? "" : figures(value));
const joined = (curves, key) => curves.flatMap((curve, i) => (i ? [null, ...curve[key]] : curve[key]));

function only(curve, keep) {
  return Object.fromEntries(Object.entries(curve).map(([key, values]) => [key, values.filter((_, i) => keep(i))]));
}

const known = (curve) => only(curve, (i) => curve.y[i] !== null);

function lineTrace(name, { x, y }, line, more = {}) {
  const mode = y.length === 1 ? "markers" : "lines";
  const hover = { text: y.map(hoverText), hovertemplate: "%{text}" };
  return { name, x, y, mode, line: { width: 1.6, ...line }, marker: { color: line.color }, legendgroup: name, ...hover, ...more };
}

function dotsTrace(name, { x, y }, color, size) {
  return { x, y, mode: "markers", marker: { color, size }, legendgroup: name, showlegend: false, hoverinfo: "skip" };
}

// A gap breaks the line, so a value that stands alone needs a dot.
function measuredTraces(name, curve, color = colours.measured) {
  const { y } = curve;
  const alone = (i) => (y[i - 1] ?? null) === null && (y[i + 1] ?? null) === null;
  const few = known(curve).y.length <= FEW_POINTS;
  const dots = only(curve, (i) => y[i] !== null && (few || alone(i)));
  return [lineTrace(name, curve, { color, width: 1.1 }), dotsTrace(name, dots, color, 4)];
}

function bandTrace(forecasts, colour) {
  const outlines = forecasts.map(({ x, low, high }) => ({ x: [...x, ...[...x].reverse()], y: [...high, ...[...low].reverse()] }));
  const bars = forecasts.every(({ x }) => x.length === 1);
  const look = { mode: "lines", fill: "toself", fillcolor: `${colour}30`, line: { color: `${colour}50`, width: bars ? 5 : 0 } };
  return { name: "P90 to P10", legendgroup: "band", x: joined(outlines, "x"), y: joined(outlines, "y"), hoverinfo: "skip", ...look };
}

// Of forecasts laid end to end: their band, their line, and a dot where each starts.
function forecastTraces(name, forecasts, color) {
  const [x, y, low, high] = ["x", "y", "low", "high"].map((key) => joined(forecasts, key));
  const text = y.map((value, i) => `${hoverText(value)} (P90 ${hoverText(low[i])}, P10 ${hoverText(high[i])})`);
  const starts = { x: forecasts.map((each) => each.x[0]), y: forecasts.map((each) => each.y[0]) };
  return [bandTrace(forecasts, color), lineTrace(name, { x, y }, { color, width: 2 }, { text }), dotsTrace(name, starts, color, 6)];
}

const inTime = (traces, clock) => traces.map((trace) => ({ ...trace, x: trace.x.map((step) => timeOf(step, clock)) }));
