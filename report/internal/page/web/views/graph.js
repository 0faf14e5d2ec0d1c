// The task graph of one pass of the chosen tick.

function edgeShape({ points, critical, exclusive }) {
  let d = `M${points[0].x} ${points[0].y + nodeHeight}`;
  points.slice(1).forEach((point, i) => {
    const between = (points[i].y + nodeHeight + point.y) / 2;
    d += `C${points[i].x} ${between} ${point.x} ${between} ${point.x} ${point.y}`;
    if (i < points.length - 2) d += `v${nodeHeight}`;
  });
  const shape = document.createElementNS("http://www.w3.org/2000/svg", "path");
  shape.setAttribute("d", d);
  shape.classList.toggle("critical", critical);
  shape.classList.toggle("exclusive", exclusive);
  return shape;
}

function describeNode(node, step) {
  const after = (node.after ?? []).map((i) => `\u2068${data.tasks[i].name}\u2069`);
  return [
    [node.name, duration(node.work)],
    node.spans > 1 && [`longest of ${node.spans} chunks`, duration(node.longest)],
    ["runs from", `${duration(node.start - step.start)} to ${duration(node.end - step.start)}`],
    node.critical && ["on the critical path", ""],
    node.exclusive && ["exclusive", node.exclusive.join(", ")],
    after.length && ["after", after.slice(0, 8).join(", ") + (after.length > 8 ? ` and ${after.length - 8} more` : "")],
  ].filter(Boolean);
}

mount("graph", (section) => {
  const [host, select, tip] = ["#graph-chart", "#graph-pass", ".tip"].map((selector) => section.querySelector(selector));
  const tabs = [...section.querySelectorAll("[data-phase]")];
  const room = () => host.parentNode.clientWidth;
  const time = (step) => step.end - step.start;
  const slowest = (steps) => steps.reduce((best, step) => (best && time(best) >= time(step) ? best : step), null);
  let tick, passes, pass, graph, cursor, drawnIn;

  function point(node) {
    cursor = node;
    host.classList.toggle("pointing", Boolean(node));
    for (const other of graph?.nodes ?? []) other.box.classList.toggle("cursor", other === node);
    for (const edge of graph?.edges ?? []) edge.shape.classList.toggle("near", edge.from === node || edge.to === node);
    fillTip(tip, node ? describeNode(node, pass) : []);
    if (!node) return;
    const [left, top] = [node.box.offsetLeft - host.parentNode.scrollLeft, node.box.offsetTop + host.offsetTop];
    placeTip(tip, { left, right: left + node.width, top, bottom: top + nodeHeight });
  }

  function draw() {
    drawnIn = room();
    graph = passGraph(pass);
    const most = Math.max(1, ...graph.nodes.map((node) => node.work));
    const hover = (node) => (event) => event.pointerType === "mouse" && point(node);
    for (const node of graph.nodes) {
      node.box = element("div", { className: "node", onpointerenter: hover(node), onpointerleave: hover(null), onclick: () => point(node) },
        element("span", {}, node.name), element("small", {}, duration(node.work, 2)));
      node.box.classList.toggle("critical", node.critical);
      node.box.classList.toggle("exclusive", Boolean(node.exclusive));
      node.box.style.setProperty("--heat", `${(60 * Math.sqrt(node.work / most)).toFixed(1)}%`);
    }
    const lines = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    host.replaceChildren(lines, ...graph.nodes.map((node) => node.box));
    for (const node of graph.nodes) node.width = node.box.offsetWidth;

    const { width, height } = layOutGraph(graph.nodes, graph.edges, drawnIn);
    Object.assign(host.style, { width: `${width}px`, height: `${height}px` });
    for (const node of graph.nodes) Object.assign(node.box.style, { left: `${Math.round(node.x - node.width / 2)}px`, top: `${node.y}px` });
    for (const edge of graph.edges.toSorted((a, b) => a.critical - b.critical)) lines.append((edge.shape = edgeShape(edge)));
    point(null);
  }

  function show(step) {
    pass = step;
    for (const tab of tabs) {
      tab.hidden = !passes.some((other) => other.phase === tab.dataset.phase);
      tab.ariaPressed = tab.dataset.phase === step.phase;
    }
    select.replaceChildren();
    passes.forEach((other, i) => {
      if (other.phase === step.phase) select.add(new Option(`tick ${tick}, frame ${other.frame}: ${duration(time(other))}`, i, false, other === step));
    });
    draw();
    const left = graph.ran - graph.nodes.length;
    section.querySelector("#graph-note").textContent =
      left ? `The ${graph.nodes.length} largest and critical tasks of ${graph.ran}. An edge may lead through the others.` : "Each task's work in this pass, summed over its chunks.";
  }

  for (const tab of tabs) tab.addEventListener("click", () => show(slowest(passes.filter((step) => step.phase === tab.dataset.phase))));
  select.addEventListener("change", () => show(passes[select.value]));
  host.addEventListener("blur", () => point(null));
  host.addEventListener("click", (event) => event.target.closest(".node") || point(null));
  onPressOutside(host, () => point(null));
  host.addEventListener("keydown", (event) => {
    if (event.key === "Escape") point(null);
    if (!event.key.startsWith("Arrow") || event.altKey || event.metaKey || !graph?.nodes.length) return;
    event.preventDefault();
    const box = cursor ? neighbour(graph.nodes.map((node) => node.box), cursor.box, event.key) : graph.nodes[0].box;
    box.scrollIntoView({ block: "nearest", inline: "nearest" });
    point(graph.nodes.find((node) => node.box === box));
  });
  onWidthChange(host.parentNode, () => pass && room() !== drawnIn && draw());

  // The lanes say which tick they show, and which pass was clicked.
  addEventListener("lanes", ({ detail: { detail, step } }) => {
    const isPass = (other) => tabs.some((tab) => tab.dataset.phase === other.phase) && other.spans;
    if (step && !isPass(step)) return;
    [tick, passes] = [detail.tick, (detail.steps ?? []).filter(isPass)];
    section.hidden = passes.length === 0;
    if (passes.length) show(step ?? slowest(passes));
  });
});
