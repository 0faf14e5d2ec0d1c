// How far from an item the mouse and a finger may land, in pixels.
const [mouseReach, fingerReach] = [3, 14];
// A press that moves further than this is a drag.
const dragPixels = 4;
// A limit this many times the tallest value would flatten the data, so it is not drawn.
const flattening = 8;
let chartCount = 0;

// Chart is a canvas that zooms along x, with a legend, a cursor and a tooltip.
//
// Its view gives it: title, legend, left (margin), least (narrowest range),
// draw(), and the items that the cursor visits, numbered in order of x:
//   count(), extent(i) and describe(i);
//   find(x, pixelY, reach), the item that matters most within reach of x, or -1;
//   peak(), the one that matters most in view, on which a zoom closes in;
//   action(i), the name of what choose(i) does, if it does anything;
//   move(i, key, far), if the arrow keys do more than count.
class Chart {
  constructor(host, view) {
    this.view = view;
    this.left = view.left;
    this.cursor = -1;
    this.canvas = element("canvas", { tabIndex: 0, role: "application", ariaLabel: view.title });
    this.context = this.canvas.getContext("2d");
    this.marker = element("div", { className: "marker", hidden: true });
    this.tip = element("div", { className: "tip", role: "status" });
    this.legend = element("div", { className: "legend" }, ...view.legend.map((key) => {
      const sample = element("i", { className: key.shape ?? "" });
      sample.style.color = `var(--${key.color})`;
      return element("span", {}, sample, key.name);
    }));
    const button = (text, ariaLabel, onclick) => element("button", { type: "button", ariaLabel, onclick }, text);
    this.buttons = element("div", { className: "zoom" },
      button("+", "Zoom in", () => this.zoom(0.5)),
      button("−", "Zoom out", () => this.zoom(2)),
      button("All", "Show all", () => this.explore(0, this.end)));
    host.append(element("div", { className: "bar" }, this.legend, this.buttons), element("div", { className: "chart" }, this.canvas, this.marker, this.tip));

    this.listenToMouse();
    this.listenToFingers();
    this.canvas.addEventListener("keydown", (event) => this.key(event));
    this.canvas.addEventListener("blur", () => this.pinned || this.point(-1));
    onPressOutside(host, () => this.pinned && this.pin(-1));
    onWidthChange(host, () => this.draw());
    addEventListener("themechange", () => this.draw());
    track(`chart ${chartCount++}`, () => [this.from, this.to], ([from, to] = [0, this.end]) => this.show(from, to));
  }

  // reset shows new content that runs from 0 to end.
  reset(end, height) {
    Object.assign(this, { end, height, bottom: height - 22, cursor: -1, pinned: false });
    this.canvas.style.height = `${height}px`;
    this.buttons.hidden = end <= this.view.least;
    this.show(0, end);
  }

  show(from, to) {
    const range = Math.min(Math.max(to - from, this.view.least), this.end);
    this.from = clamp((from + to - range) / 2, 0, this.end - range);
    this.to = this.from + range;
    this.draw();
  }

  // explore is show at the reader's wish. Back returns to the whole from any depth of zoom.
  explore(from, to) {
    const whole = (range) => Math.max(range, this.view.least) >= this.end * (1 - 1e-9);
    if (whole(this.to - this.from) && !whole(to - from)) beginStep();
    this.show(from, to);
    viewChanged();
  }

  // zoom centres on the cursor's item, or else on the peak in view.
  zoom(factor) {
    const i = this.marker.hidden ? this.view.peak() : this.cursor;
    const { from, to } = i < 0 ? this : this.view.extent(i);
    const middle = (Math.max(from, this.from) + Math.min(to, this.to)) / 2;
    const half = ((this.to - this.from) * factor) / 2;
    this.explore(middle - half, middle + half);
  }

  x(at) {
    return this.left + ((at - this.from) / (this.to - this.from)) * (this.right - this.left);
  }

  at(x) {
    return this.from + ((x - this.left) / (this.right - this.left)) * (this.to - this.from);
  }

  draw() {
    this.width = this.canvas.clientWidth;
    this.right = this.width - 4;
    if (this.right <= this.left || !this.height) return;
    this.canvas.width = Math.round(this.width * devicePixelRatio);
    this.canvas.height = Math.round(this.height * devicePixelRatio);
    this.context.scale(devicePixelRatio, devicePixelRatio);
    this.context.font = "12px system-ui, sans-serif";
    this.context.textBaseline = "middle";
    this.colors = new Map();
    this.labelled = [];
    this.view.draw();
    this.point(this.cursor);
  }

  // color resolves a colour of the style sheet, which a canvas cannot do itself.
  color(name) {
    if (!this.colors.has(name)) {
      this.canvas.style.color = `var(--${name})`;
      this.colors.set(name, getComputedStyle(this.canvas).color);
    }
    return this.colors.get(name);
  }

  box(color, x, y, width, height) {
    this.context.fillStyle = this.color(color);
    this.context.fillRect(x, y, width, height);
  }

  text(color, text, x, y, align) {
    this.context.fillStyle = this.color(color);
    this.context.textAlign = align;
    this.context.fillText(text, x, y);
  }

  // axisLabel leaves out a label that would run into an earlier one.
  axisLabel(text, at) {
    const half = this.context.measureText(text).width / 2;
    const x = clamp(this.x(at), half, this.width - half);
    if (this.labelled.some((other) => Math.abs(other.x - x) < other.half + half + 6)) return;
    this.labelled.push({ x, half });
    this.box("muted", Math.round(this.x(at)), this.bottom, 1, 4);
    this.text("muted", text, x, this.bottom + 13, "center");
  }

  // gridLine marks a value at the height y.
  gridLine(text, y, color = "rule") {
    this.box(color, this.left, Math.round(y), this.right - this.left, 1);
    this.text("muted", text, this.left - 8, y, "right");
  }

  pointer(color, x) {
    this.context.fillStyle = this.color(color);
    this.context.fill(new Path2D(`M${x - 6} 3h12l-6 11z`));
  }

  // shorten cuts a text down to a width.
  shorten(text, width) {
    const fits = (candidate) => this.context.measureText(candidate).width <= width;
    if (fits(text)) return text;
    const letters = [...text].slice(0, 60);
    while (letters.length > 1 && !fits(`${letters.join("")}…`)) letters.pop();
    return `${letters.join("")}…`;
  }

  dashes(x0, y0, x1, y1) {
    const g = this.context;
    g.save();
    Object.assign(g, { strokeStyle: this.color("ink"), lineWidth: 1.5, lineCap: "butt" });
    g.setLineDash([6, 4]);
    g.beginPath();
    g.moveTo(x0, y0);
    g.lineTo(x1, y1);
    g.stroke();
    g.restore();
  }

  mark(x0, x1, top, height) {
    const [left, right] = [Math.max(x0, this.left), Math.min(x1, this.right)];
    this.marker.hidden = right < left;
    Object.assign(this.marker.style, { left: `${left}px`, width: `${Math.max(right - left, 1)}px`, top: `${top}px`, height: `${height}px` });
  }

  // point puts the cursor on item i, or hides it for -1.
  point(i) {
    this.cursor = i;
    this.marker.hidden = true;
    this.tip.replaceChildren();
    if (i < 0) return;
    const { from, to, top, height } = this.view.extent(i);
    this.mark(this.x(from), this.x(to), top, height);
    if (this.marker.hidden) return;
    fillTip(this.tip, this.view.describe(i));
    const action = this.pinned && this.view.action(i);
    if (action) this.tip.append(element("button", { type: "button", className: "whole", onclick: () => this.choose(i) }, action));
    placeTip(this.tip, { left: Math.max(this.x(from), this.left), right: Math.min(this.x(to), this.right), top, bottom: top + height });
  }

  // pin is point for a finger: the tooltip stays, and has a button for what a click would do.
  pin(i) {
    this.pinned = i >= 0;
    this.point(i);
  }

  choose(i) {
    if (this.pinned) this.pin(-1);
    if (i >= 0 && this.view.action(i)) this.view.choose(i);
  }

  // under returns the item at an event's place. Among items too thin to aim at, it looks further.
  under(event, reach) {
    const { left, top } = this.canvas.getBoundingClientRect();
    const [x, y] = [event.clientX - left, event.clientY - top];
    if (x < this.left - reach) return -1;
    const at = this.at(clamp(x, this.left, this.right - 0.01));
    const exact = this.view.find(at, y, 0);
    const { from, to } = exact < 0 ? { from: 0, to: 0 } : this.view.extent(exact);
    return this.x(to) - this.x(from) >= reach / 2 ? exact : this.view.find(at, y, this.at(reach) - this.at(0));
  }

  // A tap or a sideways stroke reads values, and two fingers zoom and pan. A stroke
  // up or down belongs to the page.
  listenToFingers() {
    const fingers = new Map();
    const on = (type, listener) => this.canvas.addEventListener(type, (event) => event.pointerType !== "mouse" && listener(event));
    let pinched = false;
    on("pointerdown", (event) => {
      fingers.set(event.pointerId, { start: event.offsetX, x: event.offsetX });
      pinched = fingers.size > 1;
      for (const finger of fingers.values()) finger.holds = this.at(finger.x);
      if (pinched) this.pin(-1);
    });
    on("pointermove", (event) => {
      const finger = fingers.get(event.pointerId);
      if (!finger) return;
      finger.x = event.offsetX;
      const [a, b] = fingers.values();
      if (b) {
        // Each finger keeps the place that it came down on.
        const perPixel = (b.holds - a.holds) / (b.x - a.x);
        if (perPixel > 0 && perPixel < Infinity) this.explore(a.holds - (a.x - this.left) * perPixel, a.holds + (this.right - a.x) * perPixel);
      } else if (!pinched && Math.abs(finger.x - finger.start) > dragPixels) {
        this.pin(this.under(event, mouseReach));
      }
    });
    for (const type of ["pointerup", "pointercancel"]) on(type, (event) => fingers.delete(event.pointerId));
    this.canvas.addEventListener("click", (event) => touching() && this.pin(this.under(event, fingerReach)));
  }

  listenToMouse() {
    let pressed = null;
    const dragged = (event) => pressed !== null && Math.abs(event.offsetX - pressed) > dragPixels;
    const between = (event) => [Math.min(pressed, event.offsetX), Math.max(pressed, event.offsetX)];
    const on = (type, listener) => this.canvas.addEventListener(type, (event) => (event.pointerType ?? "mouse") === "mouse" && listener(event), { passive: false });
    on("pointerdown", (event) => {
      if (event.button !== 0) return;
      pressed = event.offsetX;
      this.canvas.setPointerCapture(event.pointerId);
    });
    on("pointermove", (event) => {
      [this.pinned, this.hovering] = [false, true];
      this.point(dragged(event) ? -1 : this.under(event, mouseReach));
      if (dragged(event)) this.mark(...between(event), 0, this.bottom);
    });
    on("pointerup", (event) => {
      if (dragged(event)) this.explore(...between(event).map((x) => this.at(x)));
      else if (pressed !== null) this.choose(this.under(event, mouseReach));
      pressed = null;
    });
    on("pointercancel", () => (pressed = null));
    // A chart that scrolls from under a resting mouse keeps the cursor of a key or a finger.
    on("pointerleave", () => this.hovering && !this.pinned && this.point(-1));
    on("wheel", (event) => {
      const sideways = event.shiftKey ? event.deltaX + event.deltaY : event.deltaX;
      if (event.ctrlKey || event.metaKey) {
        const [factor, about] = [Math.exp(event.deltaY / 300), this.at(event.offsetX)];
        this.explore(about - (about - this.from) * factor, about + (this.to - about) * factor);
      } else if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY)) {
        this.explore(this.at(this.left + sideways), this.at(this.right + sideways));
      } else {
        return; // a plain scroll belongs to the page
      }
      event.preventDefault();
    });
  }

  key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const count = this.view.count();
    const go = (i) => {
      if (count === 0) return;
      i = clamp(i, 0, count - 1);
      const { from, to } = this.view.extent(i);
      const half = (this.to - this.from) / 2;
      if (to <= this.from || from >= this.to) this.explore(from - half, from + half);
      this.point(i);
    };
    const firstInView = () => {
      let i = 0;
      while (i < count - 1 && this.view.extent(i).to <= this.from) i++;
      return i;
    };
    const stride = event.shiftKey ? Math.ceil(count / 50) : 1;
    const move = (by) => go(this.cursor < 0 ? firstInView() : this.view.move?.(this.cursor, event.key, event.shiftKey) ?? this.cursor + by);
    const action = {
      ArrowLeft: () => move(-stride),
      ArrowRight: () => move(stride),
      ArrowUp: this.view.move && (() => move(0)),
      ArrowDown: this.view.move && (() => move(0)),
      Home: () => go(0),
      End: () => go(count - 1),
      Enter: () => this.choose(this.cursor),
      Escape: () => this.pin(-1),
      "+": () => this.zoom(0.5),
      "=": () => this.zoom(0.5),
      "-": () => this.zoom(2),
      0: () => this.explore(0, this.end),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    if (/^(Arrow|Home|End)/.test(event.key)) this.hovering = false;
    action();
  }
}
