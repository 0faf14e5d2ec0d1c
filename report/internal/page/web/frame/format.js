// Figures as people read them.

function duration(ns, digits = 3) {
  const [size, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([size]) => ns >= size * 0.9995) ?? [1, "ns"];
  return ns === 0 ? "0" : `${Number((ns / size).toPrecision(digits))} ${unit}`;
}

function byteSize(bytes) {
  const [size, unit] = [[2 ** 30, "GiB"], [2 ** 20, "MiB"], [2 ** 10, "KiB"]].find(([size]) => bytes >= size) ?? [1, "B"];
  return `${Number((bytes / size).toPrecision(bytes / size < 1000 ? 3 : 4))} ${unit}`;
}

// signedPercent writes a change as the tables do.
function signedPercent(fraction) {
  return `${fraction < 0 ? "" : "+"}${(100 * fraction).toFixed(Math.abs(fraction) < 0.00995 ? 2 : 1)}%`;
}

// clamp gives way to least if the two bounds cross.
function clamp(value, least, most) {
  return Math.max(Math.min(value, most), least);
}

// roundMarks returns at most about count round values between from and to.
function roundMarks(from, to, count, least) {
  const rough = Math.max((to - from) / Math.max(count, 1), least);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].find((k) => k * power >= rough) * power;
  const marks = [];
  for (let at = Math.ceil(from / step) * step; at <= to; at += step) marks.push(at);
  return marks;
}
