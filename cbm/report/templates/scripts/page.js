// Ties the parts together. The address alone says which well is shown, and how: every control only changes it.
const MOST_SUGGESTED = 20;
const listings = [...document.querySelectorAll(".paged")].map((element, i) => new Listing(element, data.tables[i]));
const wellListings = listings.filter((listing) => listing.ofWells);
const main = listings.find((listing) => byId("wells").contains(listing.element));
const remarks = new Map(wells.remarks);
const viewButtons = [...byId("views").children];
// The table that was last used. The map follows its filter, and the previous and next wells its order.
let leading = main;

function addressed() {
  const address = new URLSearchParams(currentAddress());
  const asked = address.get("well");
  const view = viewButtons.find((button) => button.dataset.view === address.get("view"))?.dataset.view ?? "recent";
  return { asked, well: positions.has(asked) ? asked : wells.first, view, log: address.has("log") };
}

function go(change) {
  const { well, view, log } = { ...addressed(), ...change };
  const address = new URLSearchParams({ well });
  if (view !== "recent") address.set("view", view);
  if (log) address.set("log", "1");
  byId("trouble").textContent = "";
  setAddress(String(address));
}

function factsOf(listing, name, lacking) {
  const row = listing.columns[0].cells.indexOf(name);
  if (row < 0) return [make("dd", { textContent: lacking })];
  return listing.columns.slice(1).filter((column) => listing === main || column.cells[row] !== null).map((column) => {
    const fact = make("div");
    fact.append(make("dt", { textContent: column.name }), make("dd", { textContent: textOf(column, row) }));
    return fact;
  });
}

function reasonsOf(name) {
  return listings.filter((listing) => wells.reasons?.includes(listing.title)).flatMap((listing) => {
    const facts = make("dl", { className: "facts" });
    facts.append(...factsOf(listing, name, "None."));
    return [make("h4", { textContent: listing.title.replace(" by well", "") }), facts];
  });
}

function showPlace() {
  const place = leading.names.indexOf(addressed().well) + 1;
  const count = counted(leading.rows.length);
  byId("place").textContent = `${place ? `${counted(place)} of ${count}` : `Not among the ${count}`} in ${leading.title}`;
}

async function show() {
  const address = currentAddress();
  const state = addressed();
  const position = positions.get(state.well);
  const lines = await linesOf(position);
  if (address !== currentAddress()) return; // it has moved on, and a later call draws that

  const unknown = state.asked !== null && state.asked !== state.well;
  byId("trouble").textContent = unknown ? `This report has no well named “${state.asked}”.` : "";
  byId("name").textContent = state.well;
  byId("facts").replaceChildren(...factsOf(main, state.well, "Not scored."));
  byId("reasons").replaceChildren(...reasonsOf(state.well));
  byId("remarks").textContent = (remarks.get(state.well) ?? []).join(" ");
  byId("reading").textContent = readingOf(state.view);
  byId("log").ariaPressed = state.log;
  for (const button of viewButtons) button.ariaPressed = button.dataset.view === state.view;
  for (const listing of wellListings) listing.mark(state.well);
  if (state.asked !== null) for (const listing of [main, leading]) listing.reveal(state.well);
  showPlace();
  await drawWell(new Well(position, lines), state);
  if (map?.layout) await pointAt(position);
}

function lead(listing) {
  const wasFiltered = byId("filtered")?.textContent;
  const isFiltered = listing.rows.length < listing.all.length;
  leading = listing;
  showPlace();
  if (!map?.layout || !(wasFiltered || isFiltered)) return;
  byId("filtered").textContent = isFiltered ? `Only those that pass the filter of ${listing.title} are coloured.` : "";
  filterMap(isFiltered ? new Set(listing.names) : null);
}

function stepBy(count) {
  const { names } = leading;
  const place = names.indexOf(addressed().well);
  if (names.length) go({ well: place < 0 ? names[0] : names.at((place + count) % names.length) });
}

// The name as typed comes first, then the same in another case, then those that hold it.
function matching(text) {
  const sought = text.trim().toLowerCase();
  const rank = (name) => (name === text ? 0 : name.toLowerCase() === sought ? 1 : 2);
  return wells.names.filter((name) => name.toLowerCase().includes(sought)).sort((a, b) => rank(a) - rank(b));
}

function find() {
  const text = byId("find").value;
  if (!text) return;
  const [well] = matching(text);
  if (well === undefined) {
    byId("trouble").textContent = `No well's name holds “${text}”.`;
    return;
  }
  byId("find").value = "";
  go({ well });
}

function suggest(event) {
  const text = byId("find").value;
  const pickedFromList = !event.inputType || event.inputType === "insertReplacementText";
  if (pickedFromList && positions.has(text)) find();
  else byId("found").replaceChildren(...matching(text).slice(0, MOST_SUGGESTED).map((value) => make("option", { value })));
}

function bringUp(element, focused = element) {
  element.scrollIntoView();
  focused.focus({ preventScroll: true });
}

// A link to a section leaves the address, and so the well, as it is. A link to a well keeps the view.
function follow(event) {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const listing = wellListings.find((each) => each.element.contains(link));
  if (listing) {
    go({ well: link.textContent });
    lead(listing);
    bringUp(byId("explorer"), byId("name"));
  } else if (byId(link.getAttribute("href").slice(1))) {
    bringUp(byId(link.getAttribute("href").slice(1)));
  }
}

function setPrinting(printing) {
  document.body.classList.toggle("printing", printing);
  for (const listing of listings) {
    if (printing) listing.fillForPaper();
    else listing.turnTo(listing.page);
  }
  document.querySelectorAll(".js-plotly-plot").forEach(fitToPage);
}

for (const listing of wellListings) listing.addEventListener("arranged", () => lead(listing));
for (const button of viewButtons) button.onclick = () => go({ view: button.dataset.view });
byId("log").onclick = () => go({ log: !addressed().log });
byId("previous").onclick = () => stepBy(-1);
byId("next").onclick = () => stepBy(1);
byId("find").onkeydown = (event) => {
  if (event.key === "Enter" && !event.isComposing) find();
};
byId("find").oninput = suggest;
document.addEventListener("click", follow);
addEventListener("hashchange", show);
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));

await Promise.all([...document.querySelectorAll(".chart")].map((element, i) => drawSummary(element, data.charts[i])));
while (!chart.layout) await show();
onZoom(byId("chart-zoom"), chart, moveChart, show);
const arrived = performance.getEntriesByType("navigation")[0]?.type === "navigate";
if (arrived && addressed().asked !== null) bringUp(byId("explorer"), byId("name"));
if (map) {
  await new Promise((resolve) => setTimeout(resolve)); // a large map is slow, so the rest is painted first
  await drawMap();
  await pointAt(positions.get(addressed().well));
  map.on("plotly_click", ({ points }) => go({ well: wells.names[points[0].customdata] }));
  redrawOnZoom();
  onZoom(byId("map-zoom"), map, moveMap, resetMap);
}
const resizing = new ResizeObserver((entries) => entries.forEach(({ target }) => fitToPage(target)));
for (const element of document.querySelectorAll(".js-plotly-plot")) resizing.observe(element);
document.body.dataset.ready = "true";
