// The timeline: every tick, stacked by phase against the budget.

mount("timeline-chart", (host) => {
  const phases = ["restore", "resimulation", "save", "render", "confirm"];
  const player = unpack(data.player);
  tickChart(host, {
    title: "Time of each tick",
    height: 280,
    stack: phases.map((name) => ({ name, color: name, values: series[name] })),
    lines: player.length ? [{ name: "the player's tick", color: "critical", values: series.tick.map((tick) => player[tick]), gaps: true }] : [],
    rank: series.total,
    limits: data.limits.tick,
    marks: true,
  });
});
