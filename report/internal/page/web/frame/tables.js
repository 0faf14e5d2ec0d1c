// Tables that sort, and that fit any screen.

// A sortable table sorts by the column whose heading is pressed.
for (const table of document.querySelectorAll("table.sortable")) {
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    const numeric = heading.classList.contains("n");
    const compare = (a, b) => (numeric ? a.dataset.value - b.dataset.value : a.textContent.localeCompare(b.textContent));
    const sort = () => {
      const order = heading.getAttribute("aria-sort");
      const descending = order ? order === "ascending" : numeric;
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
      const rows = [...table.tBodies[0].rows].sort((a, b) => compare(a.cells[column], b.cells[column]) * (descending ? -1 : 1));
      table.tBodies[0].append(...rows);
    };
    heading.replaceChildren(element("button", { type: "button", onclick: sort }, heading.textContent));
    if ("sortFirst" in heading.dataset) sort();
  });
}

// A column's longest text, in characters, above which it takes two places in a
// folded row, and above which it is prose and takes a whole line.
const [wideColumn, proseColumn] = [10, 20];
// A folded table shows so many rows at first. tables.css hides the others.
const briefRows = 6;

// labelCells gives each cell its heading and its kind of width, which the style sheet uses.
function labelCells(table) {
  const rows = [...table.querySelectorAll("tbody tr, tfoot tr")];
  [...table.tHead.rows[0].cells].forEach((heading, column) => {
    const cells = rows.map((row) => row.cells[column]).filter(Boolean);
    const longest = cells.reduce((most, cell) => Math.max(most, cell.textContent.length), 0);
    for (const cell of cells) {
      cell.dataset.label = heading.textContent;
      cell.classList.toggle("blank", cell.textContent === "");
      if (longest > wideColumn) cell.classList.add(longest > proseColumn ? "prose" : "wide");
    }
  });
}

// A table that is too wide is first set tighter. If that is not enough, each row
// folds into a block of labelled figures.
for (const table of document.querySelectorAll(".scroll > table:not(.intervals)")) {
  const host = table.parentNode;
  labelCells(table);
  const rows = table.tBodies[0].rows.length;
  // A button takes the place of a box that scrolls, which would trap a finger.
  if (rows > briefRows && table.matches(".sortable, .long > *")) {
    table.classList.add("brief");
    host.append(element("button", { type: "button", className: "more", onclick: () => table.classList.remove("brief") }, `Show all ${rows} rows`));
  }
  onWidthChange(host, () => {
    table.classList.remove("tight", "folded");
    for (const remedy of ["tight", "folded"]) if (host.scrollWidth > host.clientWidth) table.classList.add(remedy);
  });
}
