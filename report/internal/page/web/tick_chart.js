// tickChart plots columns of the series against tick numbers.
//
// Where ticks share a pixel, the stack shows the one that is worst by rank and
// each line its own worst, so that zooming out never hides a spike. A line with
// gaps is left out where it is 0.
function tickChart(host, { title, height, stack, lines = [], rank, limits, marks = false }) {
  limits ??= [];
  stack = stack.filter((layer) => layer.values.some((ns) => ns > 0));
  const rows = series.tick.length;
  const tickAfter = (row) => series.tick[row + 1] ?? data.ticks;
  const top = marks ? 24 : 8;
  let limitKeys = [];

  function worst(values, { first, last }) {
    let pick = first;
    for (let row = first; row <= last; row++) if (values[row] > values[pick]) pick = row;
    return pick;
  }

  // columns groups the rows in view, at least a pixel and a half to a group.
  function columns() {
    const list = [];
    const edge = (tick) => Math.round(Math.min(Math.max(chart.x(tick), chart.left), chart.right));
    const span = (1.5 * (chart.to - chart.from)) / (chart.right - chart.left);
    for (let row = rowAt(chart.from); row < rows && series.tick[row] < chart.to; ) {
      const last = Math.max(row, rowAt(series.tick[row] + span - 1e-9));
      const x = edge(series.tick[row]);
      list.push({ first: row, last, x, width: Math.max(edge(tickAfter(last)) - x, 1) });
      row = last + 1;
    }
    return list;
  }

  function drawMarks(list) {
    for (const column of list) {
      if (series.gc[worst(series.gc, column)]) chart.box("muted", column.x, top - 7, Math.max(column.width, 2), 4);
    }
    for (const stretch of data.recurrences ?? []) {
      const [from, to] = [Math.max(chart.x(stretch[0]), chart.left), Math.min(chart.x(stretch[1]), chart.right)];
      if (from < to) chart.box("critical", from, 3, Math.max(to - from, 1), 3);
    }
    for (const { tick, spike } of data.marks) {
      const x = chart.x(tick + 0.5);
      if (x >= chart.left && x <= chart.right) chart.pointer(spike ? "ink" : "critical", x);
    }
  }

  function draw() {
    const g = chart.context;
    const list = columns();
    let most = 1;
    for (const values of [rank, ...lines.map((line) => line.values)]) {
      for (const column of list) most = Math.max(most, values[worst(values, column)]);
    }
    const inView = limits.filter(({ ns }) => ns / flattening <= most);
    most = 1.05 * Math.max(most, ...inView.map(({ ns }) => ns));
    const y = (ns) => chart.bottom - (ns / most) * (chart.bottom - top);

    for (const ns of roundMarks(0, most, height / 45, 1)) chart.gridLine(duration(ns), y(ns));
    for (const tick of roundMarks(chart.from - 0.5, chart.to - 0.5, chart.width / 90, 1)) chart.axisLabel(String(tick), tick + 0.5);
    for (const column of list) {
      const row = worst(rank, column);
      const width = column.width > 5 ? column.width - 1 : column.width;
      let sum = 0;
      for (const { color, values } of stack) {
        const base = Math.round(y(sum));
        sum += values[row];
        chart.box(color, column.x, Math.round(y(sum)), width, base - Math.round(y(sum)));
      }
    }
    for (const { color, values, gaps } of lines) {
      g.beginPath();
      for (const column of list) {
        const ns = values[worst(values, column)];
        const level = y(ns);
        if (gaps && ns === 0) {
          g.moveTo(column.x + column.width, level);
          continue;
        }
        g.lineTo(column.x, level);
        g.lineTo(column.x + column.width, level);
      }
      Object.assign(g, { strokeStyle: chart.color(color), lineWidth: 1.5, lineJoin: "round" });
      g.stroke();
    }
    for (const { ns } of inView) chart.dashes(chart.left, y(ns), chart.right, y(ns));
    limitKeys.forEach((key, i) => (key.textContent = `${limits[i].name} ${duration(limits[i].ns)}${inView.includes(limits[i]) ? "" : ", far above"}`));
    if (marks) drawMarks(list);
  }

  const legend = [...stack, ...lines.map((line) => ({ ...line, shape: "line" }))];
  if (marks && data.marks.some((mark) => mark.spike)) legend.push({ name: "new spike", color: "ink", shape: "pointer" });
  if (marks && data.marks.some((mark) => !mark.spike)) legend.push({ name: "incident", color: "critical", shape: "pointer" });
  if (marks && data.recurrences) legend.push({ name: "it lasts or recurs", color: "critical", shape: "line" });
  if (marks && series.gc.includes(1)) legend.push({ name: "garbage collection", color: "muted", shape: "over" });
  for (const { name } of limits) legend.push({ name, color: "ink", shape: "dashes" });

  const chart = new Chart(host, {
    title,
    legend,
    draw,
    left: 60,
    least: 10,
    count: () => rows,
    find: (at, y, reach) => worst(rank, { first: rowAt(at - reach), last: rowAt(at + reach) }),
    peak: () => worst(rank, { first: rowAt(chart.from), last: rowAt(chart.to - 1e-9) }),
    extent: (row) => ({ from: series.tick[row], to: tickAfter(row), top, height: chart.bottom - top }),
    describe: (row) => [
      [`tick ${series.tick[row]}${data.origin ? `, frame ${data.origin + series.tick[row]}` : ""}`, duration(series.total[row])],
      ...[...stack, ...lines].filter(({ values, gaps }) => values !== series.total && !(gaps && values[row] === 0)).map(({ name, values }) => [name, duration(values[row])]),
      ["depth", String(series.depth[row])],
      marks && data.budget > 0 && series.total[row] > data.budget && ["over budget by", duration(series.total[row] - data.budget)],
      series.gc[row] && ["garbage collection", ""],
    ],
    action: tickAction,
    choose: (row) => chooseTick(series.tick[row]),
  });
  limitKeys = [...chart.legend.children].slice(legend.length - limits.length).map((key) => key.lastChild);
  chart.reset(data.ticks, height);
}
