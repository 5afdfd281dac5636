// Tables that sort and filter. Only one page of rows is in the document at a time.
const MOST_PRINTED = 2000;
const LONG_TEXT = 24; // as in cbm/report/tables.py
const COMPARISONS = {
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  "=": (a, b) => a === b,
};
const collator = new Intl.Collator("en", { numeric: true });
const formats = Array.from({ length: 7 }, (_, digits) =>
  new Intl.NumberFormat("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits }));

// As `number` in cbm/report/numbers.py.
function figures(value) {
  if (!value) return "0";
  const whole = Math.floor(Math.log10(Math.abs(value))) + 1;
  const most = Math.abs(value) >= 0.01 ? 3 : 6;
  return formats[Math.min(Math.max(4 - whole, 0), most)].format(value);
}

function textOf({ kind, cells }, row) {
  if (cells[row] === null) return "–";
  return kind === "number" ? figures(cells[row]) : String(cells[row]);
}

// It fires "arranged" when the reader has sorted or filtered it.
class Listing extends EventTarget {
  constructor(element, { columns, ofWells, pageRows }) {
    super();
    Object.assign(this, { element, columns, ofWells, pageRows, title: element.dataset.title });
    this.all = columns[0].cells.map((_, row) => row);
    this.sorted = this.rows = this.all;
    this.page = 0;
    this.headers = [...element.querySelectorAll("th")];
    this.filter = element.querySelector("input");
    this.headers.forEach((header, column) => {
      const button = make("button", { textContent: header.textContent, onclick: () => this.sortBy(column) });
      header.replaceChildren(button);
    });
    this.filter.oninput = () => this.arrange();
    element.querySelector(".earlier").onclick = () => this.turnTo(this.page - 1);
    element.querySelector(".later").onclick = () => this.turnTo(this.page + 1);
    this.turnTo(0);
  }

  // Of the rows that pass the filter, in their order.
  get names() {
    return this.rows.map((row) => this.columns[0].cells[row]);
  }

  // Numbers start from the largest, and text from the first. What is missing stays last.
  sortBy(column) {
    const { kind, cells } = this.columns[column];
    const was = this.headers[column].ariaSort;
    const ascending = was ? was === "descending" : kind === "text";
    const compare = kind === "text" ? collator.compare : (a, b) => a - b;
    const missing = (row) => [null, "", "–"].includes(cells[row]);
    const known = this.sorted.filter((row) => !missing(row));
    known.sort((a, b) => compare(cells[a], cells[b]) * (ascending ? 1 : -1));
    this.sorted = known.concat(this.sorted.filter(missing));
    for (const header of this.headers) header.ariaSort = null;
    this.headers[column].ariaSort = ascending ? "ascending" : "descending";
    this.arrange();
  }

  // A term is a comparison, such as "years left < 5", or text that some cell holds.
  testOf(term) {
    const [, name, sign, limit] = term.match(/^(.+?)\s*(<=|>=|<|>|=)\s*(-?\.?\d[\d,.]*)$/) ?? [];
    const numbers = this.columns.filter((each) => name && each.kind !== "text");
    const column =
      numbers.find((each) => each.name.toLowerCase() === name) ??
      numbers.find((each) => each.name.toLowerCase().startsWith(name));
    if (column) {
      const bound = Number(limit.replaceAll(",", ""));
      return (row) => column.cells[row] !== null && COMPARISONS[sign](column.cells[row], bound);
    }
    const texts = this.columns.filter((each) => each.kind !== "number");
    return (row) => texts.some(({ cells }) => String(cells[row]).toLowerCase().includes(term));
  }

  arrange() {
    const tests = this.filter.value.toLowerCase().split(";").map((term) => this.testOf(term.trim()));
    this.rows = this.sorted.filter((row) => tests.every((test) => test(row)));
    this.turnTo(0);
    this.dispatchEvent(new Event("arranged"));
  }

  turnTo(page) {
    const last = Math.max(Math.ceil(this.rows.length / this.pageRows) - 1, 0);
    this.page = Math.min(Math.max(page, 0), last);
    const first = this.page * this.pageRows;
    const shown = this.rows.slice(first, first + this.pageRows);
    this.fill(shown);
    for (const [selector, end] of [[".earlier", 0], [".later", last]]) {
      const button = this.element.querySelector(selector);
      button.ariaDisabled = this.page === end;
      button.hidden = this.all.length <= this.pageRows;
    }
    const range = `${counted(first + 1)}–${counted(first + shown.length)} of ${counted(this.rows.length)}`;
    const whole = this.rows.length < this.all.length ? `, filtered from ${counted(this.all.length)}` : "";
    this.element.querySelector(".count").textContent = shown.length ? range + whole : "No row matches";
  }

  // Turns to a well's page, if it passes the filter.
  reveal(name) {
    const page = Math.floor(this.names.indexOf(name) / this.pageRows);
    if (page >= 0 && page !== this.page) this.turnTo(page);
  }

  mark(name) {
    this.marked = name;
    for (const line of this.element.querySelector("tbody").rows) {
      line.ariaCurrent = line.cells[0].textContent === name ? "true" : null;
    }
  }

  fillForPaper() {
    this.fill(this.rows.slice(0, MOST_PRINTED));
    const said = [];
    if (this.filter.value) said.push(`Filtered by “${this.filter.value}”, from ${counted(this.all.length)} rows.`);
    if (this.rows.length > MOST_PRINTED) {
      said.push(`The first ${counted(MOST_PRINTED)} of ${counted(this.rows.length)} rows. Filter the table to print others.`);
    }
    this.element.querySelector(".on-paper").textContent = said.join(" ");
  }

  fill(rows) {
    const lines = rows.map((row) => {
      const line = make("tr");
      line.append(...this.columns.map((_, column) => this.cell(row, column)));
      return line;
    });
    this.element.querySelector("tbody").replaceChildren(...lines);
    this.mark(this.marked);
  }

  cell(row, column) {
    const text = textOf(this.columns[column], row);
    const cell = make("td", { className: this.headers[column].className });
    cell.classList.toggle("long", text.length > LONG_TEXT);
    const isWell = this.ofWells && column === 0 && positions.has(text);
    cell.append(isWell ? make("a", { textContent: text, href: `#${new URLSearchParams({ well: text })}` }) : text);
    return cell;
  }
}

function counted(count) {
  return formats[0].format(count);
}
