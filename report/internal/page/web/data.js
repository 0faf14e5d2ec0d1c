// The result as the views see it. data.go writes what this file reads.

const data = JSON.parse(document.getElementById("data").textContent);
for (const list of ["tasks", "parts", "zones", "marks", "details"]) data[list] ??= [];

// unpack reads zigzag varints from base64. Bitwise operators would cut them to
// 32 bits.
function unpack(base64) {
  const bytes = atob(base64 ?? "");
  const values = [];
  for (let i = 0, value = 0, weight = 1; i < bytes.length; i++) {
    const byte = bytes.charCodeAt(i);
    value += (byte & 127) * weight;
    weight *= 128;
    if (byte < 128) {
      values.push(value % 2 ? -(value + 1) / 2 : value / 2);
      value = 0;
      weight = 1;
    }
  }
  return values;
}

function unpackSpans(base64, origin) {
  const values = unpack(base64);
  const spans = [];
  for (let i = 0; i < values.length; i += 4) {
    const start = origin + values[i + 2];
    spans.push({ index: values[i], worker: values[i + 1] >> 1, critical: values[i + 1] % 2 === 1, start, end: start + values[i + 3] });
  }
  return spans;
}

// series has a column for each figure. A very long run lacks rows for some ticks.
const series = Object.fromEntries(Object.entries(data.series).map(([name, column]) => [name, unpack(column)]));
series.tick = [];
for (const gap of series.gap) series.tick.push((series.tick.at(-1) ?? 0) + gap);
series.total = series.restore.map((ns, i) => ns + series.resimulation[i] + series.save[i] + series.render[i] + series.confirm[i]);

// rowAt returns the last row at or before a tick.
function rowAt(tick) {
  let low = 0;
  for (let high = series.tick.length; high - low > 1; ) {
    const middle = (low + high) >> 1;
    if (series.tick[middle] <= tick) low = middle;
    else high = middle;
  }
  return low;
}

const tickListeners = [];

function onTickChosen(listener) {
  tickListeners.push(listener);
}

// tickAction names what choosing a tick does, if anything.
const tickAction = () => tickListeners.length > 0 && `Show its ${data.worker}s`;

function chooseTick(tick) {
  for (const listener of tickListeners) listener(tick);
}
