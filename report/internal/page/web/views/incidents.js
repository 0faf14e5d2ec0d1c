// The ways from the verdict to an incident, to its lanes, and to its flame graph.

for (const button of document.querySelectorAll("button[data-tick]")) {
  const tick = Number(button.dataset.tick);
  button.hidden = !data.details.some((d) => d.tick === tick);
  button.addEventListener("click", () => chooseTick(tick));
}

for (const button of document.querySelectorAll("button[data-flame]")) {
  button.addEventListener("click", () => goToFlame(document.querySelector(`#${button.dataset.flame} .flame`)));
}

// A link to an incident or a failed budget opens its card, and takes the keyboard there.
function openLinkedCard(id) {
  const card = document.getElementById(id);
  if (!card?.matches("details")) return;
  card.open = true;
  requestAnimationFrame(() => card.querySelector("summary").focus({ preventScroll: true }));
}

for (const link of document.querySelectorAll('a[href^="#incident-"], a[href^="#failure-"]')) link.addEventListener("click", () => openLinkedCard(link.hash.slice(1)));
openLinkedCard(location.hash.slice(1));

// The lanes lead on to the incident that their tick belongs to.
addEventListener("lanes", ({ detail: { detail } }) => {
  const cards = [...document.querySelectorAll("details[data-ticks]")].filter((card) => card.querySelector(".flame"));
  const place = (card) => card.dataset.ticks.split(" ").indexOf(String(detail.tick));
  const card = cards.find((card) => place(card) === 0) ?? cards.find((card) => place(card) > 0);
  const button = document.getElementById("lanes-flame");
  button.hidden = !card;
  button.dataset.flame = card?.id;
  if (card) button.textContent = `Show the flame graph of tick ${card.dataset.ticks.split(" ")[0]}`;
});
