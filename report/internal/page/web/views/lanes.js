// Worker lanes: what each worker did in one tick, and when it was idle.

const laneHeight = 30;
const laneGap = 6;
const phaseColors = { restore: "restore", resimulate: "resimulation", save: "save", render: "render", confirm: "confirm" };

// layOutLanes turns a tick's detail into rows of boxes.
function layOutLanes(detail) {
  const steps = detail.steps ?? [];
  const head = { name: "step", boxes: [] };
  const workers = new Map();
  const zoneRows = new Map();
  const row = (rows, key, name) => rows.get(key) ?? rows.set(key, { key, name, boxes: [] }).get(key);
  for (let w = 0; w < Math.min(data.workers, 64); w++) row(workers, w, `${data.worker} ${w}`);

  for (const step of steps) {
    const color = phaseColors[step.phase];
    const title = `${step.phase} frame ${step.frame}`;
    head.boxes.push({ ...step, step, color, name: title, short: String(step.frame), solid: true });
    const onParts = step.phase === "restore" || step.phase === "save";
    for (const span of unpackSpans(step.spans, step.start)) {
      const task = onParts ? { name: data.parts[span.index] ?? "fix-up" } : data.tasks[span.index];
      const name = task?.name ?? "unknown";
      row(workers, span.worker, `${data.worker} ${span.worker}`).boxes.push({
        ...span, step, color, name, title, onParts, exclusive: task?.exclusive, solid: span.critical,
      });
    }
  }

  // Zones nest, so each goes in the first of its worker's rows that is free.
  const zones = unpackSpans(detail.zones, 0).sort((a, b) => a.start - b.start || b.end - a.end);
  for (const span of zones) {
    let level = 0;
    const at = () => row(zoneRows, span.worker * 8 + level, `zones ${span.worker}`).boxes;
    while (level < 7 && at().at(-1)?.end > span.start) level++;
    at().push({ ...span, color: "muted", name: data.zones[span.index] ?? "unknown", title: "zone", zone: true });
  }

  const end = steps.reduce((most, s) => Math.max(most, s.end), 1);
  for (const lane of workers.values()) {
    lane.idle = Math.max(0, 1 - lane.boxes.reduce((sum, b) => sum + b.end - b.start, 0) / end);
  }
  const inOrder = (rows) => [...rows.values()].sort((a, b) => a.key - b.key);
  const rows = [head, ...inOrder(workers), ...inOrder(zoneRows)];
  const boxes = rows.flatMap((r, at) => r.boxes.map((b) => Object.assign(b, { row: at })));
  return { rows, end, boxes: boxes.sort((a, b) => a.start - b.start || a.row - b.row) };
}

function drawLaneBox(chart, box, top) {
  const g = chart.context;
  const left = Math.max(chart.x(box.start), chart.left);
  const width = Math.max(Math.min(chart.x(box.end), chart.right) - left, 0.75);
  const inner = width > 4 ? width - 1 : width;
  chart.box("surface", left, top, width, laneHeight);
  g.globalAlpha = box.solid ? 0.9 : 0.45;
  chart.box(box.color, left, top, inner, laneHeight);
  g.globalAlpha = 1;
  if (box.critical) chart.box("critical", left, top + laneHeight - 5, width, 5);
  if (box.exclusive) chart.box("ink", left, top, inner, 4);
  const label = [box.name, box.short].find((text) => text && width > 12 && g.measureText(text).width < width - 6);
  if (label) {
    const color = !box.solid ? "ink" : box.color === "resimulation" ? "on-dark" : "on-light";
    chart.text(color, label, left + width / 2, top + laneHeight / 2, "center");
  }
}

function describeLaneBox(box) {
  return [
    [box.name, duration(box.end - box.start)],
    box.title && [box.title, `${data.worker} ${box.worker}`],
    ["starts at", duration(box.start)],
    box.critical && ["on the critical path", ""],
    box.exclusive && ["exclusive", box.exclusive.join(", ")],
  ];
}

// nextLaneBox returns the box that an arrow key leads to: along the lane, by a
// whole step if far is set, or to the same moment in the next lane that has any.
function nextLaneBox({ boxes, rows }, i, key, far) {
  const here = boxes[i];
  const sign = key === "ArrowLeft" || key === "ArrowUp" ? -1 : 1;
  if (key === "ArrowLeft" || key === "ArrowRight") {
    const stepOf = (box) => rows[0].boxes.findLast((step) => step.start <= box.start);
    const step = stepOf(here);
    for (let next = i + sign; boxes[next]; next += sign) {
      if (boxes[next].row === here.row && !(far && stepOf(boxes[next]) === step)) return next;
    }
    return i;
  }
  const lane = rows.filter((row, at) => sign * (at - here.row) > 0 && row.boxes.length).at(sign > 0 ? 0 : -1);
  const overlap = (box) => Math.min(box.end, here.end) - Math.max(box.start, here.start);
  return lane ? boxes.indexOf(lane.boxes.reduce((best, box) => (overlap(box) > overlap(best) ? box : best))) : i;
}

function largestTasks(layout) {
  const sums = new Map();
  for (const b of layout.boxes) {
    if (b.row > 0 && !b.zone && !b.onParts) sums.set(b.name, (sums.get(b.name) ?? 0) + b.end - b.start);
  }
  const top = [...sums].sort((a, b) => b[1] - a[1]).slice(0, 5);
  return top.length ? "Most work in this tick: " + top.map(([name, ns]) => `\u2068${name}\u2069 ${duration(ns)}`).join(" · ") : "";
}

mount("lanes-chart", (host) => {
  const select = document.getElementById("lanes-tick");
  let detail, layout;
  const announce = (step) => dispatchEvent(new CustomEvent("lanes", { detail: { detail, step } }));
  const top = (row) => 4 + row * (laneHeight + laneGap);

  // longest returns the box that lasts longest between two times, among those that pass a test.
  function longest(from, to, test) {
    let [pick, most] = [-1, -1];
    layout.boxes.forEach((box, i) => {
      if (box.start <= to && box.end >= from && test(box) && box.end - box.start > most) [pick, most] = [i, box.end - box.start];
    });
    return pick;
  }

  // The tick is restored before the chart's zoom, which a new tick resets.
  track("lanes", () => detail.tick, (tick) => tick !== detail.tick && show(tick));
  const chart = new Chart(host, {
    title: data.worker === "thread" ? "Thread lanes" : "Worker lanes",
    left: 76,
    least: 200,
    legend: [
      ...Object.values(phaseColors).map((name) => ({ name, color: name })),
      { name: "critical path", color: "critical", shape: "under" },
      { name: "exclusive", color: "ink", shape: "over" },
      { name: "idle", color: "idle" },
    ],
    draw() {
      for (const at of roundMarks(chart.from, chart.to, chart.width / 110, 1)) {
        chart.axisLabel(duration(at, Math.max(3, 2 + Math.ceil(Math.log10(chart.to / (chart.to - chart.from))))), at);
      }
      layout.rows.forEach((row, i) => {
        const middle = top(i) + laneHeight / 2;
        const isWorker = row.idle !== undefined;
        chart.text("ink", row.name, chart.left - 8, middle - (isWorker ? 7 : 0), "right");
        if (isWorker) {
          chart.text("muted", `${Math.round(100 * row.idle)}% idle`, chart.left - 8, middle + 7, "right");
          chart.box("idle", chart.left, top(i) + 9, chart.right - chart.left, laneHeight - 18);
        }
        for (const box of row.boxes) {
          if (box.end >= chart.from && box.start <= chart.to) drawLaneBox(chart, box, top(i));
        }
      });
      if (data.budget > chart.from && data.budget < chart.to) {
        chart.dashes(chart.x(data.budget), 0, chart.x(data.budget), chart.bottom);
      }
    },
    count: () => layout.boxes.length,
    find(at, y, reach) {
      const row = Math.floor((y - 4 + laneGap / 2) / (laneHeight + laneGap));
      return longest(at - reach, at + reach, (box) => box.row === row);
    },
    peak: () => longest(chart.from, chart.to, (box) => box.row > 0 && !box.zone),
    move: (i, key, far) => nextLaneBox(layout, i, key, far),
    extent(i) {
      const box = layout.boxes[i];
      return { from: box.start, to: box.end, top: top(box.row), height: laneHeight };
    },
    describe: (i) => describeLaneBox(layout.boxes[i]),
    action: (i) => `Zoom to this ${layout.boxes[i].step ? "step" : "zone"}`,
    choose(i) {
      const { start, end } = layout.boxes[i].step ?? layout.boxes[i];
      chart.explore(start, end);
      if (layout.boxes[i].step) announce(layout.boxes[i].step);
    },
  });

  function show(wanted) {
    const distance = (d) => Math.abs(d.tick - wanted);
    detail = data.details.reduce((best, d) => (distance(d) < distance(best) ? d : best));
    layout = layOutLanes(detail);
    select.value = detail.tick;
    document.getElementById("lanes-note").textContent =
      detail.tick === wanted ? "" : `The spans of tick ${wanted} were not kept. This is the nearest tick that has them.`;
    document.getElementById("lanes-largest").textContent = largestTasks(layout);
    chart.reset(layout.end, top(layout.rows.length) + 22);
    announce();
  }

  for (const { tick } of data.details) {
    const mark = data.marks.find((m) => m.tick === tick);
    const time = duration(series.total[rowAt(tick)] ?? 0);
    select.add(new Option(`${tick}: ${time}${mark ? `, ${mark.spike ? "new spike" : "incident"} (${mark.label})` : ""}`, tick));
  }
  select.addEventListener("change", () => {
    show(Number(select.value));
    viewChanged();
  });
  onTickChosen((tick) => {
    beginStep("lanes");
    show(tick);
    document.getElementById("lanes").scrollIntoView();
    // On a phone, the focus would open the list.
    if (!touching()) select.focus({ preventScroll: true });
  });
  show(data.first);
});
