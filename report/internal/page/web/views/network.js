// What the network did in each tick. A chart with nothing to show is left out.

mount("network-charts", (host) => {
  const net = data.network;
  const number = (value) => String(Number(value.toPrecision(3)));

  function trace(column, name, color, { scale = 1, format } = {}) {
    const packed = net.traces[column];
    if (!packed) return undefined;
    const read = (base64) => unpack(base64).map((value) => value * scale);
    const high = read(packed.high);
    return high.length ? { name, color, format, high, low: packed.low ? read(packed.low) : high } : undefined;
  }
  const ifAny = (found) => (found?.high.some((value) => value > 0) ? found : undefined);

  function add(title, { bars = [], ...rest }) {
    bars = bars.filter(ifAny);
    if (!bars.length && !rest.line) return;
    const place = element("div", { className: "trace" }, element("h3", {}, title));
    host.append(place);
    traceChart(place, { title, step: net.step, format: (value) => String(Number(value.toFixed(2))), bars, ...rest });
  }

  add("Depth of each rollback, in frames", {
    bars: [trace("depth", "resimulated frames", "resimulation")],
    level: { name: `limit of ${net.window}`, at: net.window },
  });
  add("Net pauses, in periods", { bars: [trace("pauses", "stood still before the tick", "critical")] });
  add("Frame advantage, in frames", {
    line: trace("advantage_ns", "ahead of the other peer", "resimulation", { scale: net.rate / 1e9 }),
    flag: ifAny(trace("stretch_ns", "frame stretched", "restore", { format: duration })),
    level: { name: `${net.syncAbove} frames, above which time sync slows a peer`, at: net.syncAbove },
    least: 0.5,
  });
  add("The server's buffer, in inputs", {
    line: trace("buffer_fill", "fill", "resimulation"),
    flag: ifAny(trace("underrun", "underrun", "critical", { format: (value) => (value ? "yes" : "no") })),
    level: { name: `lead of ${net.lead}`, at: net.lead },
  });
  const period = trace("send_period_ns", "time allowed", "save");
  if (period?.high.some((ns, i) => ns !== period.low[0] || period.low[i] !== ns)) add("The client's period", { line: period, format: duration });
  const size = trace("correction_bytes", "bytes of state changed", "confirm");
  if (size) add("Size of each correction, in bytes", { bars: [size] });
  else add("Size of each correction, in frames", { bars: [trace("correction_frames", "frames replayed", "confirm")] });
  add("Corrections to the tracked field, in its own unit", {
    bars: [
      trace("correction_error_milli", "simulated value moved", "render", { scale: 0.001 }),
      trace("correction_jump_milli", "shown value moved", "critical", { scale: 0.001 }),
    ],
    format: number,
    least: 0.001,
  });
});
