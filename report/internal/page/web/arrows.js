// neighbour returns the box that an arrow key leads to, among boxes in rows.
function neighbour(boxes, from, key) {
  const here = from.getBoundingClientRect();
  const middle = (rect) => (rect.left + rect.right) / 2;
  const sign = key === "ArrowLeft" || key === "ArrowUp" ? -1 : 1;
  let [best, least] = [from, Infinity];
  for (const box of boxes) {
    const rect = box.getBoundingClientRect();
    const [across, down] = [middle(rect) - middle(here), Math.round(rect.top - here.top)];
    let distance = Infinity;
    if (key === "ArrowLeft" || key === "ArrowRight") {
      if (down === 0 && sign * across > 0) distance = sign * across;
    } else if (sign * down > 0) {
      // The nearest row, and in it the box most in line with this one.
      const overlap = Math.min(rect.right, here.right) - Math.max(rect.left, here.left);
      distance = 1e4 * sign * down - overlap;
    }
    if (distance < least) [best, least] = [box, distance];
  }
  return best;
}
