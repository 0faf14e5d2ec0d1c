// traceChart plots quantities that are not a tick's time against tick numbers.
//
// A trace has the least and the most of each place, which is step ticks long.
// A column shows both, so that zooming out hides neither a peak nor a dip.
// Bars rise from 0, the line may go below it, and flags mark a strip above.
function traceChart(host, { title, step, bars = [], line, flag, level, format, least = 1 }) {
  const plotted = [...bars, line].filter(Boolean);
  const places = plotted[0].high.length;
  const top = flag ? 20 : 8;
  const tickAt = (place) => Math.min(place * step, data.ticks);
  const placeAt = (tick) => Math.min(Math.max(Math.floor(tick / step), 0), places - 1);

  function bounds(trace, { first, last }) {
    let [low, high] = [Infinity, -Infinity];
    for (let i = first; i <= last; i++) [low, high] = [Math.min(low, trace.low[i] ?? 0), Math.max(high, trace.high[i] ?? 0)];
    return { low, high };
  }

  // columns groups the places in view, at least a pixel and a half to a group.
  function columns() {
    const list = [];
    const edge = (place) => Math.round(Math.min(Math.max(chart.x(tickAt(place)), chart.left), chart.right));
    const span = Math.ceil((1.5 * (chart.to - chart.from)) / (chart.right - chart.left) / step);
    for (let first = placeAt(chart.from); first < places && tickAt(first) < chart.to; first += span) {
      const last = Math.min(first + span, places) - 1;
      list.push({ first, last, x: edge(first), width: Math.max(edge(last + 1) - edge(first), 1) });
    }
    return list;
  }

  function draw() {
    const list = columns();
    let [floor, ceiling] = [0, Math.max(level?.at ?? 0, least)];
    for (const trace of plotted) {
      for (const column of list) {
        const { low, high } = bounds(trace, column);
        [floor, ceiling] = [Math.min(floor, low), Math.max(ceiling, high)];
      }
    }
    const margin = 0.06 * (ceiling - floor);
    [floor, ceiling] = [floor < 0 ? floor - margin : 0, ceiling + margin];
    const y = (value) => Math.round(chart.bottom - ((value - floor) / (ceiling - floor)) * (chart.bottom - top));

    for (const value of roundMarks(floor, ceiling, 5, least)) chart.gridLine(format(value), y(value), value === 0 && floor < 0 ? "muted" : "rule");
    for (const tick of roundMarks(chart.from - 0.5, chart.to - 0.5, chart.width / 90, 1)) chart.axisLabel(String(tick), tick + 0.5);
    let before;
    for (const column of list) {
      const width = column.width > 5 ? column.width - 1 : column.width;
      for (const trace of bars) {
        const { high } = bounds(trace, column);
        const height = Math.max(y(0) - y(high), 1);
        if (high > 0) chart.box(trace.color, column.x, y(0) - height, width, height);
      }
      if (line) {
        const now = bounds(line, column);
        chart.box(line.color, column.x, y(now.high) - 1, column.width, y(now.low) - y(now.high) + 2);
        if (before) {
          const [from, to] = [y(Math.max(now.low, before.low)), y(Math.min(now.high, before.high))];
          if (to > from) chart.box(line.color, column.x, from, 1, to - from);
        }
        before = now;
      }
      if (flag && bounds(flag, column).high > 0) chart.box(flag.color, column.x, 4, Math.max(column.width, 2), 7);
    }
    if (level) chart.dashes(chart.left, y(level.at), chart.right, y(level.at));
  }

  // furthest returns the place whose value lies furthest from 0, or among equals that of the tick at.
  function furthest(at, from, to) {
    const size = (place) => Math.max(plotted[0].high[place], -plotted[0].low[place]);
    let pick = placeAt(at);
    for (let i = placeAt(from); i <= placeAt(to); i++) if (size(i) > size(pick)) pick = i;
    return pick;
  }

  function reading(trace, place) {
    const write = trace.format ?? format;
    const { low, high } = bounds(trace, { first: place, last: place });
    return [trace.name, low === high ? write(high) : `${write(low)} to ${write(high)}`];
  }

  const chart = new Chart(host, {
    title,
    legend: [
      ...bars,
      line && { ...line, shape: "line" },
      flag && { ...flag, shape: "over" },
      level && { name: level.name, color: "ink", shape: "dashes" },
    ].filter(Boolean),
    draw,
    left: 60,
    least: 10 * step,
    count: () => places,
    find: (at, y, reach) => furthest(at, at - reach, at + reach),
    peak: () => furthest((chart.from + chart.to) / 2, chart.from, chart.to - 1e-9),
    extent: (place) => ({ from: tickAt(place), to: tickAt(place + 1), top, height: chart.bottom - top }),
    describe: (place) => [
      [step === 1 ? `tick ${place}` : `ticks ${tickAt(place)}–${tickAt(place + 1) - 1}`, ""],
      ...[...plotted, flag].filter(Boolean).map((trace) => reading(trace, place)),
    ],
    action: tickAction,
    choose: (place) => chooseTick(tickAt(place)),
  });
  chart.reset(data.ticks, 150);
}
