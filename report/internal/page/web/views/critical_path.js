// The critical path of each tick, beside its time and its total work.

mount("critical-path-chart", (host) => {
  tickChart(host, {
    title: "Critical path of each tick",
    height: 260,
    stack: [{ name: "total work", color: "work", values: series.work }],
    lines: [
      { name: "tick", color: "resimulation", values: series.total },
      { name: "critical path", color: "critical", values: series.criticalPath },
    ],
    rank: series.work,
    limits: data.limits.criticalPath,
  });
});
