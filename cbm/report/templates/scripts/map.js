// The wells on a map, as cbm/report/production/maps.py describes it. A click on one chooses it.
const map = byId("map");
const EDGE_WIDTHS = [0.4, 0.9, 1.5];
const MANY_WELLS = 2000;

function colouring(values) {
  const bar = { orientation: "h", thickness: 10, outlinewidth: 0, lenmode: "pixels", len: 260 };
  const colorbar = { ...bar, yref: "container", y: 0, yanchor: "bottom", ypad: 4, nticks: 4, ...WHOLE_NUMBERS };
  if (wells.map.scale === "volume") {
    const colorscale = [[0, "#fff1e0"], [0.5, "#f08a33"], [1, "#7f2704"]];
    return { color: values, cmin: 0, cmax: wells.map.highest, colorscale, colorbar };
  }
  const colorscale = [[0, "#2166ac"], [0.5, "#f7f7f7"], [1, "#b2182b"]];
  const ticks = { tickvals: [-1, 0, 1], ticktext: ["0.5", "1", "2"] };
  const color = values.map((ratio) => Math.log2(Math.max(ratio, 0.5)));
  return { color, cmin: -1, cmax: 1, colorscale, colorbar: { ...colorbar, ...ticks } };
}

function edgeTraces() {
  const { x, y, edges } = wells.map;
  const classOf = (weight) => Math.max(Math.min(Math.floor(weight * EDGE_WIDTHS.length), EDGE_WIDTHS.length - 1), 0);
  return EDGE_WIDTHS.map((width, i) => {
    const own = edges.filter(([, , weight]) => classOf(weight) === i);
    const ends = (places) => own.flatMap(([source, target]) => [places[source], places[target], null]);
    return { x: ends(x), y: ends(y), mode: "lines", line: { color: "#b9bfc6", width }, hoverinfo: "skip", showlegend: false };
  });
}

// `kept` holds the names that pass a table's filter, or is null. The others fade.
function mapTraces(kept) {
  const { x, y, values, ringed, without } = wells.map;
  const placed = wells.names.map((_, position) => position).filter((position) => x[position] !== null);
  const passes = (position) => !kept || kept.has(wells.names[position]);
  const size = Math.min(Math.max(Math.min(map.clientWidth / 4, 130) / Math.sqrt(placed.length), 3), 13);
  const dots = (name, own, marker, more = {}) => ({
    name,
    mode: "markers",
    x: own.map((position) => x[position]),
    y: own.map((position) => y[position]),
    customdata: own,
    text: own.map((position) => `${literal(wells.names[position])}<br>${hoverText(values[position]) || without}`),
    hoverinfo: "text",
    marker,
    ...more,
  });
  const valued = placed.filter((position) => passes(position) && values[position] !== null);
  const blank = placed.filter((position) => passes(position) && values[position] === null);
  const outline = { color: colours.measured, width: placed.length > MANY_WELLS ? 0 : 0.5 };
  const ring = { symbol: "circle-open", size: size + 7, color: colours.alert };
  return [
    ...edgeTraces(),
    dots("filtered out", placed.filter((position) => !passes(position)), { size: 0.7 * size, color: "#dde1e5" }, { showlegend: false }),
    dots(without, blank, { symbol: "x-thin-open", size: 0.7 * size, color: colours.measured }),
    dots("wells", valued, { size, line: outline, ...colouring(valued.map((position) => values[position])) }, { showlegend: false }),
    dots("on the watch list", ringed.filter((position) => x[position] !== null && passes(position)), ring),
  ];
}

function drawMap(kept) {
  const plain = { zeroline: false, nticks: 4 };
  const layout = {
    xaxis: axis("x, m", plain),
    yaxis: axis("y, m", { ...plain, scaleanchor: "x", tickangle: -90 }),
    hovermode: "closest",
    annotations: map.layout?.annotations ?? [],
    uirevision: "kept",
  };
  return plot(map, mapTraces(kept), layout);
}

function pointAt(position) {
  const [x, y] = [wells.map.x[position], wells.map.y[position]];
  const look = { arrowhead: 2, ax: 0, ay: -28, bgcolor: "#fff", bordercolor: colours.measured, standoff: 3 };
  const annotations = x === null ? [] : [{ x, y, text: literal(wells.names[position]), ...look }];
  return Plotly.relayout(map, { annotations });
}

// About the chosen well, where it has a place.
function moveMap(change) {
  const chosen = map.layout.annotations?.[0];
  const { xaxis, yaxis } = map.layout;
  Plotly.relayout(map, { "xaxis.range": moved(xaxis, change, chosen?.x), "yaxis.range": moved(yaxis, change, chosen?.y) });
}

const resetMap = () => Plotly.relayout(map, { "xaxis.autorange": true, "yaxis.autorange": true });
