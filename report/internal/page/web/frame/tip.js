// Tooltips, which never leave their chart's width or hide what they describe.

// fillTip takes rows of a name and a value. A row without a value has the whole width.
function fillTip(tip, rows) {
  tip.replaceChildren(...rows.filter(Boolean).flatMap(([name, value], i) => {
    const cells = value ? [element("span", {}, name), element("b", {}, value)] : [element("span", { className: "whole" }, name)];
    for (const cell of cells) cell.classList.toggle("heading", i === 0);
    return cells;
  }));
}

// placeTip sets a tip by a box, whose edges count from the tip's parent: beside
// it if there is room, and else under it, or over it at the foot of the screen.
function placeTip(tip, { left, right, top, bottom }) {
  const gap = 12;
  const parent = tip.parentNode.getBoundingClientRect();
  const [width, height] = [tip.offsetWidth, tip.offsetHeight];
  const [screenTop, screenBottom] = [document.querySelector("nav").offsetHeight - parent.top, innerHeight - parent.top];
  const beside = [right + gap, left - gap - width].find((x) => x >= 0 && x + width <= parent.width);
  // Beside a flat box, a tip would hide the rest of its row.
  const flat = bottom - top < 50;
  let y = beside === undefined || flat ? bottom + 4 : top;
  if (y > top && y + height > screenBottom) y = top - 4 - height;
  if (top < screenBottom && bottom > screenTop) y = clamp(y, screenTop, screenBottom - height);
  Object.assign(tip.style, { left: `${beside ?? clamp((left + right - width) / 2, 0, parent.width - width)}px`, top: `${y}px` });
}

// A finger cannot hover, so a tap shows the whole name or path that a title holds.
document.querySelector("main").addEventListener("click", (event) => {
  const main = event.currentTarget;
  main.querySelector(":scope > .tip")?.remove();
  const titled = event.target.closest("[title]");
  if (!touching() || !titled || event.target.closest("a, summary, .flame")) return;
  const tip = main.appendChild(element("div", { className: "tip", role: "status" }, element("span", { className: "whole" }, titled.title)));
  const [box, origin] = [titled.getBoundingClientRect(), main.getBoundingClientRect()];
  placeTip(tip, { left: box.left - origin.left, right: box.right - origin.left, top: box.top - origin.top, bottom: box.bottom - origin.top });
});
