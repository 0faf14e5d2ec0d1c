// The graph of the tasks that ran in one pass, from its spans.

const graphTasks = 100;

// passGraph returns the nodes in order of dependency, the edges, and how many
// tasks ran. Of a large graph it keeps the critical and the largest tasks. An
// edge may lead through tasks that are left out, and one that others imply is
// dropped.
function passGraph(step) {
  const ran = new Map();
  for (const span of unpackSpans(step.spans, step.start)) {
    const task = data.tasks[span.index];
    if (!task) continue;
    if (!ran.has(span.index)) ran.set(span.index, { ...task, index: span.index, work: 0, longest: 0, spans: 0, start: Infinity, end: 0, critical: false });
    const node = ran.get(span.index);
    node.work += span.end - span.start;
    node.longest = Math.max(node.longest, span.end - span.start);
    node.spans++;
    [node.start, node.end] = [Math.min(node.start, span.start), Math.max(node.end, span.end)];
    node.critical ||= span.critical;
  }

  const inTime = [...ran.values()].sort((a, b) => a.start - b.start || a.end - b.end);
  const waitsFor = data.tasks.map((task) => [...(task.after ?? [])]);
  const holder = new Map();
  for (const node of inTime) {
    for (const resource of node.exclusive ?? []) {
      if (holder.has(resource)) waitsFor[node.index].push(holder.get(resource));
      holder.set(resource, node.index);
    }
  }

  const byWork = inTime.toSorted((a, b) => b.work - a.work);
  const shown = [...new Set([...byWork.filter((node) => node.critical).slice(0, graphTasks / 2), ...byWork])].slice(0, graphTasks);
  shown.forEach((node, i) => (node.bit = 1n << BigInt(i)));

  // For each task, the shown tasks that it waits for, however indirectly: for
  // any reason, and by dependencies alone.
  const [before, needs] = [data.tasks.map(() => 0n), data.tasks.map(() => 0n)];
  const order = dependencyOrder(waitsFor);
  const bit = (i) => ran.get(i)?.bit ?? 0n;
  for (const i of order) {
    for (const j of waitsFor[i]) before[i] |= before[j] | bit(j);
    for (const j of data.tasks[i].after ?? []) needs[i] |= needs[j] | bit(j);
  }

  const nodes = order.filter(bit).map((i) => ran.get(i));
  const path = nodes.filter((node) => node.critical);
  const edges = [];
  for (const to of nodes) {
    const sources = nodes.filter((node) => before[to.index] & node.bit);
    const implied = sources.reduce((bits, node) => bits | before[node.index], 0n);
    for (const from of sources) {
      const critical = to.critical && path[path.indexOf(to) - 1] === from;
      if (critical || !(implied & from.bit)) edges.push({ from, to, critical, exclusive: !(needs[to.index] & from.bit) });
    }
  }
  return { nodes, edges, ran: ran.size };
}

// dependencyOrder leaves out a cycle, which only a damaged result can hold.
function dependencyOrder(waitsFor) {
  const waiting = waitsFor.map((list) => list.length);
  const followers = waitsFor.map(() => []);
  waitsFor.forEach((list, i) => list.forEach((j) => followers[j].push(i)));
  const order = [...waiting.keys()].filter((i) => waiting[i] === 0);
  for (const i of order) for (const next of followers[i]) if (--waiting[next] === 0) order.push(next);
  return order;
}
