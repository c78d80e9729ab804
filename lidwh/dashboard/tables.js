// Draws a table that can be sorted and clicked. Users' text only ever enters it as text.

const BATCH = 200; // Rows are added as the user scrolls, since thousands take seconds to lay out.
const ROW_HEIGHT = 34;
const LONG_TEXT = 40;
const collator = new Intl.Collator(undefined, { numeric: true });

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// The rows' places, in the order of a column. Empty cells come last.
function order(columns, sort) {
  const places = [...(columns[0]?.texts.keys() ?? [])];
  const column = columns.find((each) => each.name === sort?.name);
  if (!column) return places;
  const values = column.numbers ?? column.texts.map((text) => text || null);
  const compare = column.numbers ? (a, b) => a - b : collator.compare;
  const filled = places.filter((place) => values[place] !== null);
  filled.sort((a, b) => sort.sign * compare(values[a], values[b]));
  return [...filled, ...places.filter((place) => values[place] === null)];
}

function addCell(row, column, place) {
  const text = column.texts[place];
  const cell = add(row, "td", { className: column.numbers ? "number" : "" });
  cell.dataset.column = column.name;
  const className = text.length > LONG_TEXT ? "long" : "";
  add(cell, column.isLink && text ? "button" : "div", { textContent: text, className });
  if (column.bar && text) {
    cell.classList.add("bar");
    cell.style.cssText = `--colour: ${column.bar}; --share: ${column.numbers[place]}`;
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  const box = parentElement.querySelector(".table");
  const { columns, clicks, mostRows } = data;

  function addHeading(row, column) {
    const cell = add(row, "th", { title: column.meaning, className: column.numbers ? "number" : "" });
    const sign = box.sort?.name === column.name ? box.sort.sign : 0;
    cell.ariaSort = ["descending", "none", "ascending"][sign + 1];
    add(cell, "button", { textContent: column.title });
    cell.onclick = () => {
      box.sort = sign === -1 ? undefined : { name: column.name, sign: sign ? -1 : 1 };
      draw();
    };
  }

  function addRow(body, place) {
    const row = add(body, "tr");
    for (const column of columns) addCell(row, column, place);
    if (!clicks) return;
    row.onclick = (event) =>
      setTriggerValue("click", { ...clicks[place], clicked: event.target.closest("td").dataset.column });
  }

  function draw() {
    const places = order(columns, box.sort);
    const scrolls = places.length > mostRows;
    const sideways = box.scrollLeft;
    box.replaceChildren();
    const table = add(box, "table");
    const headings = add(add(table, "thead"), "tr");
    for (const column of columns) addHeading(headings, column);
    const body = add(table, "tbody");
    const addBatch = () => places.splice(0, BATCH).forEach((place) => addRow(body, place));

    // Half a row shows, as a further sign that there are more.
    box.style.maxHeight = scrolls ? `${ROW_HEIGHT * (mostRows + 1.5)}px` : "";
    box.classList.toggle("clickable", Boolean(clicks));
    box.onscroll = () => box.scrollTop + 3 * box.clientHeight > box.scrollHeight && addBatch();
    addBatch();
    box.scrollTo(sideways, 0);
    sayWhatIsHidden();
  }

  function sayWhatIsHidden() {
    const rows = columns[0]?.texts.length.toLocaleString("en");
    box.nextElementSibling.textContent = [
      box.scrollHeight > box.clientHeight ? `Scroll down for all ${rows} rows.` : "",
      box.scrollWidth > box.clientWidth ? `Scroll sideways for all ${columns.length} columns.` : "",
    ].join(" ").trim();
  }

  // A page is run again for every click. A table whose rows are the same keeps its place.
  const content = JSON.stringify(data);
  if (box.content !== content) draw();
  box.content = content;
  const resizing = new ResizeObserver(sayWhatIsHidden);
  box.resizing?.disconnect();
  (box.resizing = resizing).observe(box);
  return () => resizing.disconnect();
}
