// The chosen well's chart: its panels on one axis of time or of cumulative gas.
const PANEL_SHARES = { 1: [1], 2: [0.62, 0.38], 3: [0.5, 0.25, 0.25] };
const PANEL_GAP = 0.04;
const LEAST_STEPS_BEFORE = clock.step === "day" ? 365 : 36;
const MOST_DECADES = 4;
const DIPS = 0.05; // the share of the records that may fall off a logarithmic axis, so that stops do not squeeze the rest
const chart = byId("chart");

const panelAxis = (panel) => (panel ? `yaxis${panel + 1}` : "yaxis");
const panelName = (panel) => (panel ? `y${panel + 1}` : "y");

// The least and the greatest, without spreading a long array into arguments.
function extent(values) {
  return values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, -Infinity]);
}

function spanOf(well, traces, view) {
  let [from, to] = extent(traces.flatMap((trace) => trace.x.filter((_, i) => trace.y[i] !== null)));
  if (from > to) [from, to] = [well.firstAhead - 1, well.firstAhead];
  if (view === "cumulative") return [0, 1.03 * to || 1];
  if (view === "recent") from = Math.max(from, Math.min(well.firstAhead, to) - Math.max(to - well.firstAhead, LEAST_STEPS_BEFORE));
  const margin = Math.max(0.01 * (to - from), 0.5);
  return [from - margin, to + margin];
}

// Plotly scales an axis to all the data. This fits it to the part in view. A logarithmic range is in decades.
function rangeOf(traces, span, type) {
  const [from, to] = span.map(asNumber);
  const inView = (trace) => trace.y.filter((value, i) => value > 0 && from <= asNumber(trace.x[i]) && asNumber(trace.x[i]) <= to);
  const records = traces.filter((trace) => trace.name === "measured").flatMap(inView).sort((a, b) => a - b);
  const others = traces.filter((trace) => trace.legendgroup !== "measured").flatMap(inView);
  const [low, high] = extent([...records.slice(Math.floor(DIPS * records.length)), ...others]);
  if (low > high) return [0, 1];
  if (type !== "log") return [0, 1.06 * high];
  const top = Math.log10(high);
  return [Math.max(Math.log10(low), top - MOST_DECADES) - 0.1, top + 0.1];
}

function guide(name, place) {
  return { type: "line", name, showlegend: true, line: { color: colours.baseline, width: 1, dash: "dash" }, ...place };
}

function guidesOf(well, view) {
  if (!outlook) return [];
  if (view === "life" || view === "cumulative") {
    if (outlook.abandonment === null) return [];
    const place = { xref: "paper", x0: 0, x1: 1, y0: outlook.abandonment, y1: outlook.abandonment };
    return [guide("abandonment", place)];
  }
  if (well.handover === null) return [];
  const time = timeOf(well.handover, clock);
  return [guide("long tail begins", { yref: "paper", y0: 0, y1: 1, x0: time, x1: time })];
}

function drawWell(well, { view, log }) {
  const panels = well.panels(view);
  const timed = view !== "cumulative";
  const listed = new Set();
  let traces = panels.flatMap((panel, i) => panel.traces.map((trace) => ({ ...trace, yaxis: panelName(i) })));
  for (const trace of traces.filter((each) => each.name)) {
    trace.showlegend = !listed.has(trace.name);
    listed.add(trace.name);
  }
  let span = spanOf(well, traces, view);
  if (timed) [traces, span] = [inTime(traces, clock), span.map((step) => timeOf(step, clock))];

  const across = timed ? timeAxis(clock) : axis(`cumulative gas, ${units.gas}`, { type: "linear", hoverformat: ",.0f" });
  const layout = {
    xaxis: { ...across, range: span, anchor: panelName(panels.length - 1) },
    hovermode: timed ? "x unified" : "closest",
    shapes: guidesOf(well, view),
  };
  let top = 1;
  panels.forEach((panel, i) => {
    const bottom = Math.max(top - PANEL_SHARES[panels.length][i], 0);
    const type = log && panel.isRate ? "log" : "linear";
    const range = rangeOf(traces.filter((trace) => trace.yaxis === panelName(i)), span, type);
    const ticks = type === "log" ? { dtick: range[1] - range[0] < (i ? 1.3 : 2.2) ? "D2" : 1, minorloglabels: "complete" } : {};
    const label = i ? panel.label.replace(", ", ",<br>") : panel.label; // the lower panels are short
    layout[panelAxis(i)] = axis(label, { type, range, domain: [bottom, i ? top - PANEL_GAP : top], ...ticks });
    top = bottom;
  });
  return plot(chart, traces, layout);
}

function moveChart(change) {
  const span = moved(chart.layout.xaxis, change);
  const update = { "xaxis.range": span };
  for (let i = 0; chart.layout[panelAxis(i)]; i++) {
    const traces = chart.data.filter((trace) => trace.yaxis === panelName(i));
    update[`${panelAxis(i)}.range`] = rangeOf(traces, span, chart.layout[panelAxis(i)].type);
  }
  Plotly.relayout(chart, update);
}

function readingOf(view) {
  if (!outlook && view === "cumulative") return "The records alone.";
  if (!outlook || view === "recent" || view === "history") return "The band runs from P90, the low case, to P10, the high one.";
  return (
    "Each curve adds up to its case's remaining gas. It ends with the well, at any abandonment rate, or after 50 years. " +
    "The cases rank the gas to date, so a high case that empties its coal early can later run below a low one."
  );
}
