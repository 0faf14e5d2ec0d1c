// Chart is a canvas that zooms along x, with a legend, a cursor and a tooltip.
//
// Its view gives it: title, legend, left (margin), least (narrowest range),
// draw(), and the items that the cursor visits, numbered in order of x:
// count(), find(x, pixelY), extent(i), describe(i) and choose(i).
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
    const buttons = element("div", { className: "zoom" },
      button("+", "Zoom in", () => this.zoom(0.5)),
      button("−", "Zoom out", () => this.zoom(2)),
      button("All", "Show all", () => this.show(0, this.end)));
    host.append(element("div", { className: "bar" }, this.legend, buttons), element("div", { className: "chart" }, this.canvas, this.marker, this.tip));

    this.listenToPointer();
    this.canvas.addEventListener("keydown", (event) => this.key(event));
    this.canvas.addEventListener("blur", () => this.point(-1));
    new ResizeObserver(() => this.draw()).observe(host);
    addEventListener("themechange", () => this.draw());
  }

  // reset shows new content that runs from 0 to end.
  reset(end, height) {
    Object.assign(this, { end, height, bottom: height - 22, cursor: -1 });
    this.canvas.style.height = `${height}px`;
    this.show(0, end);
  }

  show(from, to) {
    const range = Math.min(Math.max(to - from, this.view.least), this.end);
    this.from = Math.min(Math.max((from + to - range) / 2, 0), this.end - range);
    this.to = this.from + range;
    this.draw();
  }

  zoom(factor, about) {
    about ??= this.cursor < 0 ? (this.from + this.to) / 2 : this.view.extent(this.cursor).from;
    this.show(about - (about - this.from) * factor, about + (this.to - about) * factor);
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
    if (this.right <= this.left) return;
    this.canvas.width = Math.round(this.width * devicePixelRatio);
    this.canvas.height = Math.round(this.height * devicePixelRatio);
    this.context.scale(devicePixelRatio, devicePixelRatio);
    this.context.font = "12px system-ui, sans-serif";
    this.context.textBaseline = "middle";
    this.colors = new Map();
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

  axisLabel(text, at) {
    const half = this.context.measureText(text).width / 2;
    this.box("muted", Math.round(this.x(at)), this.bottom, 1, 4);
    this.text("muted", text, Math.min(this.x(at), this.width - half), this.bottom + 13, "center");
  }

  dashes(x0, y0, x1, y1) {
    const g = this.context;
    g.save();
    Object.assign(g, { strokeStyle: this.color("ink"), lineWidth: 1.5 });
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
    for (const [name, value] of this.view.describe(i).filter(Boolean)) {
      this.tip.append(element("span", {}, name), element("b", {}, value));
    }
    const after = this.x(to) + 12;
    const left = after + this.tip.offsetWidth < this.width ? after : this.x(from) - 12 - this.tip.offsetWidth;
    Object.assign(this.tip.style, { left: `${Math.max(left, 0)}px`, top: `${top + (height < 50 ? height + 4 : 0)}px` });
  }

  listenToPointer() {
    let pressed = null;
    const dragged = (event) => pressed !== null && Math.abs(event.offsetX - pressed) > 4;
    const between = (event) => [Math.min(pressed, event.offsetX), Math.max(pressed, event.offsetX)];
    const under = (event) => (event.offsetX < this.left ? -1 : this.view.find(this.at(event.offsetX), event.offsetY));
    const on = (type, listener) => this.canvas.addEventListener(type, listener, { passive: false });
    on("pointerdown", (event) => {
      if (event.button !== 0) return;
      pressed = event.offsetX;
      this.canvas.setPointerCapture(event.pointerId);
    });
    on("pointermove", (event) => {
      this.point(dragged(event) ? -1 : under(event));
      if (dragged(event)) this.mark(...between(event), 0, this.bottom);
    });
    on("pointerup", (event) => {
      if (dragged(event)) this.show(...between(event).map((x) => this.at(x)));
      else if (pressed !== null && under(event) >= 0) this.view.choose(under(event));
      pressed = null;
    });
    on("pointercancel", () => (pressed = null));
    on("pointerleave", () => this.point(-1));
    on("wheel", (event) => {
      const sideways = event.shiftKey ? event.deltaX + event.deltaY : event.deltaX;
      if (event.ctrlKey || event.metaKey) {
        this.zoom(Math.exp(event.deltaY / 300), this.at(event.offsetX));
      } else if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY)) {
        this.show(this.at(this.left + sideways), this.at(this.right + sideways));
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
      i = Math.min(Math.max(i, 0), count - 1);
      const { from, to } = this.view.extent(i);
      const half = (this.to - this.from) / 2;
      if (to <= this.from || from >= this.to) this.show(from - half, from + half);
      this.point(i);
    };
    const firstInView = () => {
      let i = 0;
      while (i < count - 1 && this.view.extent(i).to <= this.from) i++;
      return i;
    };
    const move = (by) => go(this.cursor < 0 ? firstInView() : this.cursor + by);
    const stride = event.shiftKey ? Math.ceil(count / 50) : 1;
    const action = {
      ArrowLeft: () => move(-stride),
      ArrowRight: () => move(stride),
      Home: () => go(0),
      End: () => go(count - 1),
      Enter: () => this.cursor >= 0 && this.view.choose(this.cursor),
      Escape: () => this.point(-1),
      "+": () => this.zoom(0.5),
      "=": () => this.zoom(0.5),
      "-": () => this.zoom(2),
      0: () => this.show(0, this.end),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }
}
