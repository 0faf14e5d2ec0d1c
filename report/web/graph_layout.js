// Lays a directed graph out in rows, so that every edge leads downwards.

const nodeGap = 10;
const bendWidth = 2;

// layOutGraph gives each node a row and the x of its middle, and each edge the
// points that it passes through, one in each row. It returns the size in rows
// and pixels. Nodes have a width, and come before those that they lead to.
function layOutGraph(nodes, edges, room) {
  for (const node of nodes) Object.assign(node, { above: [], below: [], bends: new Map() });
  const rows = assignRows(nodes, edges, room);

  // The long edges from one node share their bends, and so run as one line.
  for (const edge of edges) {
    edge.points = [edge.from];
    for (let row = edge.from.row + 1; row < edge.to.row; row++) {
      if (!edge.from.bends.has(row)) {
        edge.from.bends.set(row, { row, width: bendWidth, above: [], below: [] });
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
  const width = Math.max(room, ...rows.map(rowWidth));
  orderRows(rows);
  placeRows(rows, width);
  return { rows: rows.length, width };
}

const rowWidth = (row) => row.reduce((sum, point) => sum + point.width + nodeGap, 0);
const mean = (points, otherwise) => (points.length ? points.reduce((sum, point) => sum + point.x, 0) / points.length : otherwise);

// assignRows puts each node in the first row after its sources that has room,
// and then lowers those that would otherwise trail long edges.
function assignRows(nodes, edges, room) {
  const rows = [];
  const fits = (node, row) => !rows[row]?.length || rowWidth(rows[row]) + node.width < 0.85 * room;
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
  return rows;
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
// join into a block, which moves as one.
function placeRows(rows, width) {
  for (const row of rows) row.forEach((point, i) => (point.x = (width * (i + 0.5)) / row.length));
  for (let sweep = 0; sweep < 24; sweep++) {
    for (const row of sweep % 2 ? rows.toReversed() : rows) {
      const blocks = [];
      const left = (block) => Math.min(Math.max(block.wish / block.points.length, 0), width - block.width);
      for (const point of row) {
        let block = { points: [point], width: point.width + nodeGap, wish: mean([...point.above, ...point.below], point.x) - (point.width + nodeGap) / 2 };
        while (blocks.length && left(blocks.at(-1)) + blocks.at(-1).width > left(block)) {
          const before = blocks.pop();
          block = { points: [...before.points, ...block.points], width: before.width + block.width, wish: before.wish + block.wish - block.points.length * before.width };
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
