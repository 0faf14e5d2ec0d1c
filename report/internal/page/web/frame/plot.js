// Charts of a row of items: a sweep's variants, a trend's results, a hunt's moments.
// plot.go describes their data.

const plotUnits = {
  ns: { write: duration, marks: (from, to, count) => roundMarks(from, to, count, 1) },
  count: { write: String, marks: (from, to, count) => roundMarks(from, to, count, 1) },
  fraction: {
    write: signedPercent,
    label: (value) => `${Number((100 * value).toFixed(4))}%`,
    marks: (from, to, count) => roundMarks(from, to, count, 1e-4),
  },
  bytes: {
    write: byteSize,
    marks(from, to, count) {
      const size = 1024 ** clamp(Math.floor(Math.log2(to) / 10), 0, 3);
      return roundMarks(from / size, to / size, count, 1 / size).map((value) => value * size);
    },
  },
};

// logMarks returns at most about count round values for a logarithmic axis.
function logMarks(from, to, count) {
  const lists = [[1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1, 3], [1]].map((digits) => {
    const marks = [];
    for (let power = 1; power <= to; power *= 10) marks.push(...digits.map((digit) => digit * power));
    return marks.filter((value) => value >= from && value <= to);
  });
  return lists.find((marks) => marks.length <= count) ?? lists.at(-1);
}

// Each shape has its sample in the legend, and paints item i of a layer.
const plotShapes = {
  bar: {
    paint: ({ chart, y }, { color, values }, i) => paintBar(chart, color, i, y(values[i]), chart.bottom),
  },
  stack: {
    paint: ({ chart, y }, { color, values, high }, i) => paintBar(chart, color, i, y(high[i]), y(high[i] - values[i])),
  },
  line: {
    key: "line",
    paint({ chart, y, slot }, { color, values, breaks }, i) {
      if (values[i - 1] != null && !breaks?.includes(i)) paintLine(chart, color, 1.5, [i - 0.5, y(values[i - 1])], [i + 0.5, y(values[i])]);
      paintDot(chart, color, i, y(values[i]), clamp(slot / 4, 1, 3.5));
    },
  },
  steps: {
    key: "line",
    paint({ chart, y }, { color, values, behind }, i) {
      paintLine(chart, color, behind ? 6 : 2.5, [i, y(values[i - 1] ?? values[i])], [i, y(values[i])], [i + 1, y(values[i])]);
    },
  },
  level: {
    key: "line",
    paint: ({ chart, y }, { color, values }, i) => paintLine(chart, color, 2, [i + 0.12, y(values[i])], [i + 0.88, y(values[i])]),
  },
  limit: {
    key: "dashes",
    paint({ chart, y, first, last }, { values }, i) {
      if (i > first && values[i - 1] === values[i]) return;
      let end = i;
      while (end <= last && values[end] === values[i]) end++;
      chart.dashes(chart.x(i), y(values[i]), chart.x(end), y(values[i]));
    },
  },
  interval: {
    key: "dot",
    paint({ chart, y, slot }, { color, values, low, high }, i) {
      paintLine(chart, color, clamp(slot / 4, 1, 2), [i + 0.5, y(low[i])], [i + 0.5, y(high[i])]);
      paintDot(chart, color, i, y(values[i]), clamp(slot / 3, 1.5, 4));
    },
  },
  pointer: { key: "pointer", flag: true, paint: ({ chart }, { color }, i) => chart.pointer(color, chart.x(i + 0.5)) },
  divider: { key: "upright", flag: true, paint: ({ chart, top }, { color }, i) => paintLine(chart, color, 1.5, [i, top], [i, chart.bottom]) },
};

function paintBar(chart, color, i, top, bottom) {
  const widest = 90;
  const width = clamp(0.66 * (chart.x(1) - chart.x(0)), 1, widest);
  chart.box(color, Math.round(chart.x(i + 0.5) - width / 2), Math.round(top), Math.round(width), Math.round(bottom) - Math.round(top));
}

// paintLine joins points, each a place among the items and a height in pixels.
function paintLine(chart, color, lineWidth, ...points) {
  const g = Object.assign(chart.context, { strokeStyle: chart.color(color), lineWidth, lineJoin: "round", lineCap: "round" });
  g.beginPath();
  for (const [at, y] of points) g.lineTo(chart.x(at), y);
  g.stroke();
}

function paintDot(chart, color, i, y, radius) {
  const g = Object.assign(chart.context, { fillStyle: chart.color(color) });
  g.beginPath();
  g.arc(chart.x(i + 0.5), y, radius, 0, 2 * Math.PI);
  g.fill();
}

function plotChart(host, { title, unit, height, log, items, marks, layers, latest }) {
  const { write, label = write, marks: valueMarks } = plotUnits[unit];
  const shaped = (...shapes) => layers.filter((layer) => shapes.includes(layer.shape));
  const [limits, pointers] = [shaped("limit"), shaped("pointer")];
  const figures = layers.filter((layer) => !plotShapes[layer.shape].flag && layer.shape !== "limit");
  const top = pointers.length ? 20 : 8;
  const sums = items.map(() => 0);
  for (const layer of shaped("stack")) layer.high = layer.values.map((value, i) => (sums[i] += value));
  for (const layer of shaped("steps").slice(0, -1)) layer.behind = true; // wider, to show from under the last
  const itemAt = (at) => clamp(Math.floor(at), 0, items.length - 1);

  // tallest puts an item with a pointer before any other.
  function tallest(from, to) {
    const flagged = (i) => pointers.some((layer) => layer.values[i] != null);
    const size = (i) => Math.max(...figures.map((layer) => layer.values[i] ?? -Infinity));
    let pick = itemAt(from);
    for (let i = pick + 1; i <= itemAt(to); i++) if ((flagged(i) - flagged(pick) || size(i) - size(pick)) > 0) pick = i;
    return pick;
  }

  // valueRange covers the items in view, and their limits unless those are far above.
  function valueRange(first, last) {
    const inView = (lists) => lists.flatMap((values) => values?.slice(first, last + 1) ?? []).filter((value) => value != null);
    const most = (values) => values.reduce((a, b) => Math.max(a, b), unit === "fraction" ? 0.01 : 1);
    const measured = inView(figures.flatMap((layer) => [layer.values, layer.low, layer.high]));
    const reach = flattening * most(measured);
    const all = [...measured, ...inView(limits.map((layer) => layer.values)).filter((value) => value <= reach)];
    const least = all.reduce((a, b) => Math.min(a, b), most(all));
    if (log) return [least / 1.25, most(all) * 1.25];
    const margin = 0.07 * (most(all) - Math.min(least, 0));
    return [least < 0 ? least - margin : 0, most(all) + margin];
  }

  function labelItems(first, last, slot) {
    const [gap, longest] = [10, 110];
    const shown = marks?.filter(({ at }) => at >= chart.from && at <= chart.to) ?? [];
    for (const { at, text } of shown) chart.axisLabel(text, at);
    if (shown.length > 1) return;
    const widest = Math.max(...[first, (first + last) >> 1, last].map((i) => chart.context.measureText(items[i].label).width));
    // A long label is cut short before any is left out.
    const every = Math.ceil((Math.min(widest, longest / 2) + gap) / slot);
    const places = [];
    for (let i = first; i <= last; i++) {
      if ((latest ? items.length - 1 - i : i) % every === 0 && i + 0.5 >= chart.from && i + 0.5 <= chart.to) places.push(i);
    }
    for (const i of latest ? places.reverse() : places) chart.axisLabel(chart.shorten(items[i].label, clamp(every * slot - gap + 3, 0, 2 * longest)), i + 0.5);
  }

  function draw() {
    const [first, last] = [itemAt(chart.from), itemAt(chart.to - 1e-9)];
    const [floor, ceiling] = valueRange(first, last);
    const scale = log ? Math.log : (value) => value;
    const y = (value) => chart.bottom - ((scale(value) - scale(floor)) / (scale(ceiling) - scale(floor))) * (chart.bottom - top);
    const slot = chart.x(1) - chart.x(0);
    for (const value of (log ? logMarks : valueMarks)(floor, ceiling, height / 35)) chart.gridLine(label(value), y(value), value === 0 && floor < 0 ? "muted" : "rule");
    labelItems(first, last, slot);

    const g = chart.context;
    g.save();
    g.clip(new Path2D(`M${chart.left} 0H${chart.width}V${chart.bottom + 4}H${chart.left}z`));
    const paint = (layer, painter) => {
      for (let i = first; i <= last; i++) if (layer.values[i] != null && (layer.shape !== "limit" || layer.values[i] <= ceiling)) painter(i);
    };
    for (const layer of layers) paint(layer, (i) => plotShapes[layer.shape].paint({ chart, y, slot, top, first, last }, layer, i));
    // The bars in front could hide the first one altogether.
    for (const layer of shaped("bar").slice(0, 1)) paint(layer, (i) => layer.values[i] > 0 && paintBar(chart, layer.color, i, y(layer.values[i]), y(layer.values[i]) + 2));
    g.restore();

    for (const layer of limits) {
      const values = [...new Set(layer.values.slice(first, last + 1))].filter((value) => value != null);
      const far = values.length > 0 && values.every((value) => value > ceiling);
      chart.legend.children[layers.indexOf(layer)].lastChild.textContent = `${layer.name}${values.length === 1 ? ` ${write(values[0])}` : ""}${far ? ", far above" : ""}`;
    }
  }

  const chart = new Chart(host, {
    title,
    legend: layers.map((layer) => ({ ...layer, shape: plotShapes[layer.shape].key })),
    draw,
    left: 60,
    least: 16,
    count: () => items.length,
    find: (at, y, reach) => tallest(at - reach, at + reach),
    peak: () => tallest(chart.from, chart.to - 1e-9),
    extent: (i) => ({ from: i, to: i + 1, top, height: chart.bottom - top }),
    describe: (i) => [
      items[i].heading,
      ...[...figures, ...limits].filter(({ values }) => values[i] != null).flatMap(({ name, values, low, high }) => [
        [name, write(values[i])],
        low && ["95% interval", `${write(low[i])} to ${write(high[i])}`],
      ]),
      ...(items[i].notes ?? []),
    ],
    action: (i) => items[i].link && "Open its report",
    choose: (i) => location.assign(items[i].link),
  });
  chart.reset(items.length, height);
}

for (const host of document.querySelectorAll(".figure")) plotChart(host, JSON.parse(host.querySelector("script").textContent));
