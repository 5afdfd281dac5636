// The charts of the whole field, by the `kind` that cbm/report/production gives each. Each returns [traces, layout].
const GAIN = "#3f8f5f";
// Not red or green, which in the bridge beside them mean a loss and a gain.
const CAUSE_COLOURS = ["#6a4fb3", "#e0a030", "#3d8fb8", colours.baseline];

const SUMMARIES = {
  rates({ label, target, clock, measured, forecasts }) {
    const traces = [...measuredTraces("measured", measured), ...forecastTraces("mean", forecasts, colours[target])];
    const layout = { xaxis: timeAxis(clock), yaxis: axis(label, { rangemode: "tozero" }), hovermode: "x unified" };
    return [inTime(traces, clock), layout];
  },

  bridge({ label, names, values }) {
    const isEnd = (i) => i === 0 || i === values.length - 1;
    const trace = {
      type: "waterfall",
      x: names,
      y: values,
      measure: values.map((_, i) => (isEnd(i) ? "absolute" : "relative")),
      text: values.map((value, i) => (value > 0 && !isEnd(i) ? "+" : "") + figures(value)),
      textposition: "outside",
      cliponaxis: false,
      hoverinfo: "skip",
      connector: { line: { color: colours.baseline, width: 1 } },
      totals: { marker: { color: colours.baseline } },
      increasing: { marker: { color: GAIN } },
      decreasing: { marker: { color: colours.alert } },
    };
    return [[trace], { xaxis: axis(""), yaxis: axis(label), showlegend: false, dragmode: false }];
  },

  causes({ label, period, months, causes }) {
    const traces = Object.entries(causes).map(([name, y], i) => {
      const hover = { hovertext: y.map(hoverText), hovertemplate: "%{hovertext}" };
      return { type: "bar", name, x: months, y, marker: { color: CAUSE_COLOURS[i] }, ...hover };
    });
    const xaxis = axis(period, { type: "category", nticks: 7 });
    return [traces, { xaxis, yaxis: axis(label), barmode: "relative", hovermode: "x unified", dragmode: false }];
  },
};

async function drawSummary(element, chart) {
  const draw = () => plot(element, ...SUMMARIES[chart.kind](chart));
  await draw();
  element.on("plotly_doubleclick", draw);
}
