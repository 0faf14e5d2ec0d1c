// Leads from an incident to the lanes of its tick.

mount("incidents", (host) => {
  for (const button of host.querySelectorAll("[data-tick]")) {
    const tick = Number(button.dataset.tick);
    button.hidden = !data.details.some((d) => d.tick === tick);
    button.addEventListener("click", () => chooseTick(tick));
  }
});
