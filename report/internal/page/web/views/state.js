// The time that each tick took to restore its snapshot.

mount("restore-chart", (host) => {
  tickChart(host, {
    title: "Time to restore in each tick",
    height: 170,
    stack: [{ name: "restore", color: "restore", values: series.restore }],
    rank: series.restore,
    limits: data.limits.restore,
  });
});
