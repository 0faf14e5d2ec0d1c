// The timeline: every tick, stacked by phase against the budget.

mount("timeline-chart", (host) => {
  const phases = ["restore", "resimulation", "save", "render", "confirm"];
  tickChart(host, {
    title: "Time of each tick",
    height: 280,
    stack: phases.map((name) => ({ name, color: name, values: series[name] })),
    rank: series.total,
    limits: data.limits.tick,
    marks: true,
  });
});
