// What all charts share: their look, their size, their axes, and times as steps.
const DAY = 864e5;
const GRID = "#e9ecef";
// Beside Mcf, an M for millions would be read as thousands.
const WHOLE_NUMBERS = { exponentformat: "none", separatethousands: true };
const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false, doubleClick: false, typesetMath: false };
// A finger on a chart must scroll the page, so there the buttons zoom.
const TOUCH = matchMedia("(pointer: coarse)").matches;

// Plotly reads tags and entities in its labels.
const literal = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const sizeOf = (element) => ({ width: element.clientWidth, height: element.clientHeight });

function plot(element, traces, layout) {
  const look = {
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#4a525c" },
    margin: { l: 10, r: 10, t: 30, b: 10 },
    showlegend: true,
    legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom", traceorder: "normal" },
    hoverlabel: { bgcolor: "#fff", bordercolor: "#b9bfc6", font: { color: "#23272e" }, namelength: -1 },
    dragmode: TOUCH ? false : "zoom",
  };
  return Plotly.react(element, traces, { ...look, ...sizeOf(element), ...layout }, CONFIG);
}

function fitToPage(element) {
  const size = sizeOf(element);
  if (!size.width || (size.width === element.layout.width && size.height === element.layout.height)) return;
  Plotly.relayout(element, size);
}

function axis(title, settings = {}) {
  const look = { gridcolor: GRID, zerolinecolor: "#c6cbd1", automargin: true, ticklabelstandoff: 3, ...WHOLE_NUMBERS };
  return { title: { text: title, standoff: 8, font: { size: 12 } }, ...look, ...settings };
}

// A step is a day or a month from 1970, or a plain number where the field has no dates. It may have a fraction.
function timeOf(step, clock) {
  if (!clock.dated || step === null) return step;
  const month = Math.floor(step);
  const [first, next] = [month, month + 1].map((each) => Date.UTC(1970, each));
  const time = clock.step === "day" ? step * DAY : first + (step - month) * (next - first);
  return new Date(time).toISOString().slice(0, 16).replace("T00:00", "").replace("T", " ");
}

function timeAxis(clock) {
  const hoverformat = clock.step === "day" ? "%Y-%m-%d" : "%Y-%m";
  return axis(clock.label, clock.dated ? { type: "date", hoverformat } : { type: "linear", hoverformat: ".0f", zeroline: false });
}

// What Plotly has on an axis, as a number and back: dates are milliseconds.
const asNumber = (value) => (typeof value === "string" ? Date.parse(value.length > 10 ? `${value.replace(" ", "T")}Z` : value) : value);
const asPlace = (number, type) => (type === "date" ? new Date(number).toISOString().slice(0, 19).replace("T", " ") : number);

// An axis's range after a button has scaled it about `centre`, or shifted it by a share of its length.
function moved({ range, type }, { scale = 1, shift = 0 }, centre) {
  const [from, to] = range.map(asNumber);
  const middle = (centre ?? (from + to) / 2) + shift * (to - from);
  return [-0.5, 0.5].map((half) => asPlace(middle + half * scale * (to - from), type));
}

function onZoom(buttons, element, move, reset) {
  for (const button of buttons.children) button.onclick = "reset" in button.dataset ? reset : () => move(button.dataset);
  element.on("plotly_doubleclick", reset);
}
