// Lays a directed graph out in rows, so that every edge leads downwards.

const nodeHeight = 24;
const nodeGap = 10;
const bendWidth = 2;

// layOutGraph gives each node the x of its middle and the y of its top, and each
// edge the points that it passes through, one in each row. It returns the size
// in pixels. Nodes have a width, and come before those that they lead to.
function layOutGraph(nodes, edges, room) {
  // Edges take room in the rows too, and how much only shows afterwards.
  let rows;
  for (const share of [0.85, 0.7, 0.55]) {
    rows = assignRows(nodes, edges, share * room);
    addBends(rows, nodes, edges);
    if (rows.every((row) => rowWidth(row) <= room)) break;
  }
  const width = Math.max(room, ...rows.map(rowWidth));
  orderRows(rows);
  placeRows(rows, width);
  centreRows(rows, width);

  // Edges that travel far sideways need height to stay apart.
  let y = 0;
  rows.forEach((row, i) => {
    const travel = row.reduce((sum, point) => sum + point.above.reduce((sum, from) => sum + Math.abs(from.x - point.x), 0), 0);
    if (i > 0) y += nodeHeight + Math.round(Math.min(14 + travel / 70, 64));
    for (const point of row) point.y = y;
  });
  return { width, height: y + nodeHeight };
}

// addBends gives each edge a point in every row that it crosses. The edges from
// one node share theirs, and so run as one line.
function addBends(rows, nodes, edges) {
  for (const node of nodes) Object.assign(node, { above: [], below: [], bends: new Map() });
  for (const edge of edges) {
    edge.points = [edge.from];
    for (let row = edge.from.row + 1; row < edge.to.row; row++) {
      if (!edge.from.bends.has(row)) {
        edge.from.bends.set(row, { bend: true, width: bendWidth, above: [], below: [] });
        rows[row].push(edge.from.bends.get(row));
      }
      edge.points.push(edge.from.bends.get(row));
    }
    edge.points.push(edge.to);
    edge.points.slice(1).forEach((point, i) => {
      if (point.above.includes(edge.points[i])) return;
      point.above.push(edge.points[i]);
      edge.points[i].below.push(point);
    });
  }
}

const rowWidth = (row) => row.reduce((sum, point) => sum + point.width + nodeGap, 0);
const mean = (points, otherwise) => (points.length ? points.reduce((sum, point) => sum + point.x, 0) / points.length : otherwise);

// assignRows puts each node in the first row after its sources that has room,
// and then lowers those that would otherwise trail long edges.
function assignRows(nodes, edges, room) {
  const rows = [];
  const fits = (node, row) => !rows[row]?.length || rowWidth(rows[row]) + node.width < room;
  const into = Map.groupBy(edges, (edge) => edge.to);
  const outOf = Map.groupBy(edges, (edge) => edge.from);
  for (const node of nodes) {
    node.row = Math.max(0, ...(into.get(node) ?? []).map((edge) => edge.from.row + 1));
    while (!fits(node, node.row)) node.row++;
    (rows[node.row] ??= []).push(node);
  }
  for (const node of nodes.toReversed()) {
    if (!outOf.has(node) || into.get(node)?.length > 1) continue;
    let row = Math.min(...outOf.get(node).map((edge) => edge.to.row)) - 1;
    while (row > node.row && !fits(node, row)) row--;
    rows[node.row].splice(rows[node.row].indexOf(node), 1);
    rows[(node.row = row)].push(node);
  }
  const filled = rows.filter((row) => row.length > 0);
  filled.forEach((row, i) => row.forEach((node) => (node.row = i)));
  return filled;
}

// orderRows sorts each row by where its neighbours are, down and up in turn, and
// keeps the order in which the fewest edges cross.
function orderRows(rows) {
  const number = (row) => row.forEach((point, i) => (point.x = (i + 0.5) / row.length));
  const crossings = (row) => {
    const ends = row.flatMap((point) => point.below.map((next) => next.x).sort((a, b) => a - b));
    return ends.reduce((sum, x, i) => sum + ends.slice(0, i).filter((earlier) => earlier > x).length, 0);
  };
  rows.forEach(number);
  let [best, fewest] = [null, Infinity];
  for (let sweep = 0; sweep < 12; sweep++) {
    for (const row of sweep % 2 ? rows.toReversed() : rows) {
      for (const point of row) point.wish = mean(sweep % 2 ? point.below : point.above, point.x);
      number(row.sort((a, b) => a.wish - b.wish));
    }
    const count = rows.reduce((sum, row) => sum + crossings(row), 0);
    if (count < fewest) [best, fewest] = [rows.map((row) => [...row]), count];
  }
  rows.splice(0, rows.length, ...best);
}

// placeRows draws each point towards its neighbours. Points that would overlap
// join into a block, which moves as one. In the last sweeps, bends line up under
// each other and push nodes aside, which straightens the long edges.
function placeRows(rows, width) {
  for (const row of rows) row.forEach((point, i) => (point.x = (width * (i + 0.5)) / row.length));
  for (let sweep = 0; sweep < 28; sweep++) {
    const straightening = sweep >= 24;
    for (const row of sweep % 2 && !straightening ? rows.toReversed() : rows) {
      const blocks = [];
      const left = (block) => Math.min(Math.max(block.wish / block.weight, 0), width - block.width);
      for (const point of row) {
        const inLine = straightening && point.bend && point.above[0].bend;
        const [weight, towards] = inLine ? [20, point.above] : [1, [...point.above, ...point.below]];
        let block = { points: [point], weight, width: point.width + nodeGap, wish: weight * (mean(towards, point.x) - (point.width + nodeGap) / 2) };
        while (blocks.length && left(blocks.at(-1)) + blocks.at(-1).width > left(block)) {
          const before = blocks.pop();
          block = {
            points: [...before.points, ...block.points],
            weight: before.weight + block.weight,
            width: before.width + block.width,
            wish: before.wish + block.wish - block.weight * before.width,
          };
        }
        blocks.push(block);
      }
      for (const block of blocks) {
        let x = left(block);
        for (const point of block.points) {
          point.x = x + (point.width + nodeGap) / 2;
          x += point.width + nodeGap;
        }
      }
    }
  }
}

function centreRows(rows, width) {
  const points = rows.flat();
  const [left, right] = [Math.min(...points.map((p) => p.x - p.width / 2)), Math.max(...points.map((p) => p.x + p.width / 2))];
  for (const point of points) point.x += (width - left - right) / 2;
}
