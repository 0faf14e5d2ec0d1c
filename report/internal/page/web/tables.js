// Sorts a table by the column whose heading is pressed.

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
