// Reads out the slice of a snapshot's map that is pointed at, touched or reached by key.

for (const map of document.querySelectorAll(".byte-map")) {
  const readings = [...map.querySelectorAll("title")].map((title) => title.textContent);
  let at = -1;
  const show = (slice) => {
    at = Math.max(0, Math.min(readings.length - 1, slice));
    map.querySelector(".cursor").setAttribute("x", at);
    map.nextElementSibling.textContent = readings[at];
  };
  const point = (event) => {
    const { left, width } = map.getBoundingClientRect();
    show(Math.floor(((event.clientX - left) / width) * readings.length));
  };
  map.addEventListener("pointerdown", point);
  map.addEventListener("pointermove", point);
  map.addEventListener("keydown", (event) => {
    const step = event.shiftKey ? 8 : 1;
    const to = { ArrowLeft: at - step, ArrowRight: at + step, Home: 0, End: readings.length }[event.key];
    if (to === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    show(to);
  });
}
