// Reads out the frame of a roll of inputs that is pointed at or touched.

for (const roll of document.querySelectorAll(".roll")) {
  const rows = [...roll.querySelectorAll("svg")];
  const first = Number(roll.dataset.first);
  const frames = roll.dataset.last - first + 1;
  const read = (event) => {
    const { left, width } = rows[0].getBoundingClientRect();
    const frame = clamp(Math.floor(((event.clientX - left) / width) * frames), 0, frames - 1);
    const middle = new DOMPoint((100 * (frame + 0.5)) / frames, 0.5);
    const held = rows.filter((row) => [...row.querySelectorAll("path:not(.event)")].some((path) => path.isPointInFill(middle)));
    roll.nextElementSibling.textContent = `frame ${first + frame}: ${held.map((row) => row.previousElementSibling.textContent).join(", ") || "all at rest"}`;
  };
  if (rows.length) for (const type of ["pointerdown", "pointermove"]) roll.addEventListener(type, read);
}
