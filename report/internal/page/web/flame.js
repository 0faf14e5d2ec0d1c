// Flame graphs, drawn by pprof's viewer.
//
// That viewer expects a page of its own, and keeps the function that it has
// zoomed to in the page's address. Each graph lends it stand-ins for both.

const literally = (text) => text.replace(/[\\.?+*[\](){}|^$]/g, "\\$&");
const exactly = (name) => `^${literally(name)}$`;
const anyOf = (sources) => sources.map((source) => exactly(source.UniqueName)).join("|");

// findFunctions takes a name as any output prints it: with its place after it, or
// with an ellipsis for a part that was left out. Only a text that is in no name is
// read as a regular expression.
function findFunctions(sources, text) {
  const name = text.trim().replace(/\s+(\([^\s()]+\.\w+(:\d+)?\)|[^\s()]+\.\w+:\d+)$/, "");
  const parts = name.toLowerCase().split(/…|\.\.\./);
  const hasParts = (whole) => {
    let from = 0;
    return parts.every((part) => {
      const at = whole.indexOf(part, from);
      from = at + part.length;
      return at >= 0;
    });
  };
  const found = sources.filter((source) => hasParts(source.FullName.toLowerCase()));
  try {
    const pattern = new RegExp(text, "i");
    return found.length ? found : sources.filter((source) => pattern.test(source.FullName));
  } catch {
    return found; // no expression, or half of one
  }
}

async function unpackStacks(base64) {
  const bytes = Uint8Array.from(atob(base64), (c) => c.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

class FlameGraph {
  constructor(host) {
    const part = (selector) => host.querySelector(selector);
    Object.assign(this, { host, part, chart: part(".stacks"), search: part("input"), tabs: [...host.querySelectorAll("[data-graph]")] });
    this.whole = "whole" in host.dataset;
    for (const tab of this.tabs) tab.addEventListener("click", () => this.open(tab).then(viewChanged));
    part(".all").addEventListener("click", () => this.zoom(""));
    part(".guilty").addEventListener("click", () => this.zoom(this.guiltyPattern));
    this.search.addEventListener("input", () => this.mark());
    this.search.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (this.matches.length || !this.search.value)) this.zoom(anyOf(this.matches));
    });
    // A finger's first tap reads a function, and its second zooms to it.
    this.chart.addEventListener("click", (event) => {
      const box = event.target.closest(".boxbg");
      if (!touching() || box === this.cursor) return;
      event.stopPropagation();
      this.point(box);
    }, true);
    this.chart.addEventListener("keydown", (event) => this.key(event));
    // A right click would open a menu that needs pprof's server.
    this.chart.addEventListener("contextmenu", (event) => event.stopPropagation(), true);
    this.chart.addEventListener("blur", () => this.point(null));
    this.matches = [];
    this.chart.addEventListener("mousemove", () => this.showFile());
    this.chart.addEventListener("mouseleave", () => this.showFile());
    onWidthChange(this.chart, () => this.chart.clientWidth !== this.width && this.draw());
    track(`flame ${this.tabs[0].dataset.graph}`, () => ({ tab: this.tabs.indexOf(this.tab), address: this.address }), (state) => this.restore(state));
    this.ready = this.open(this.tabs[0]);
  }

  restore({ tab, address } = { tab: 0 }) {
    if (this.tabs[tab] === this.tab && address === this.address) return;
    this.address = address;
    this.open(this.tabs[tab]);
  }

  async open(tab) {
    this.tab = tab;
    const stacks = await unpackStacks(data.flames[tab.dataset.graph]);
    if (this.tab !== tab) return;
    for (const other of this.tabs) other.ariaPressed = other === tab;
    this.part(".caption").textContent = tab.dataset.caption;
    this.host.classList.toggle("difference", "difference" in tab.dataset);

    this.sources = stacks.Sources;
    this.functions = this.sources.slice(1); // the first is the root
    this.guilty = this.functions.filter((source) => source.FullName === this.host.dataset.function);
    this.guiltyPattern = anyOf(this.guilty);
    this.part(".guilty").hidden = this.guilty.length === 0;
    this.address ??= this.addressOf(this.whole ? "" : this.guiltyPattern);

    const elements = { "stack-chart": this.chart, "current-details-left": this.part(".name"), "current-details-right": this.part(".value") };
    const graph = this;
    pprofViewer({
      window: { location: { href: "about:blank" }, addEventListener: (type, listener) => type === "resize" && (this.render = listener) },
      document: {
        get URL() { return graph.address; },
        body: document.body,
        createElement: (tag) => document.createElement(tag),
        // Its menus go to elements that are on no page.
        getElementById: (id) => (elements[id] ??= element("a", { href: "about:blank" })),
        addEventListener() {},
      },
      history: {
        pushState: (state, title, address) => {
          if (address !== this.address) beginStep();
          this.address = address;
          queueMicrotask(() => this.drawn());
        },
      },
      viewer: (address, names, { hiliter }) => (this.highlight = hiliter),
      pprofQuoteMeta: exactly,
    })(stacks, []);
    this.drawn();
  }

  addressOf(pattern) {
    return `about:blank?${new URLSearchParams({ p: pattern })}`;
  }

  zoom(pattern) {
    if (this.addressOf(pattern) !== this.address) beginStep();
    this.address = this.addressOf(pattern);
    this.draw();
  }

  draw() {
    if (!this.render) return;
    this.render();
    this.drawn();
  }

  drawn() {
    const boxes = this.boxes();
    const pattern = new URL(this.address).searchParams.get("p") ?? "";
    this.width = this.chart.clientWidth;
    this.chart.style.height = `${boxes.reduce((most, box) => Math.max(most, parseFloat(box.style.top) + parseFloat(box.style.height)), 0)}px`;
    this.part(".all").ariaPressed = !this.chart.querySelector(".separator");
    this.part(".guilty").ariaPressed = pattern === this.guiltyPattern;
    this.point(null);
    // pprof writes the total of what it shows only when the mouse leaves a box.
    boxes[0]?.dispatchEvent(new MouseEvent("mouseleave"));
    this.mark();
  }

  boxes() {
    return [...this.chart.querySelectorAll(".boxbg")];
  }

  // mark outlines what the search matches, or else the guilty function.
  mark() {
    if (!this.sources) return;
    const searching = this.search.value.trim() !== "";
    this.matches = searching ? findFunctions(this.functions, this.search.value) : [];
    const marked = new Set(searching ? this.matches : this.guilty);
    this.sources.forEach((source, i) => this.highlight(i, marked.has(source)));

    const count = new Set(this.matches.map((source) => source.FullName)).size;
    const found = count === 1 ? "1 function matches" : `${count} functions match`;
    const unseen = this.chart.querySelector(".hilite") ? "" : ", out of sight here";
    const note = this.part(".matches");
    note.classList.toggle("none", count === 0);
    note.textContent = !searching ? "" : count ? `${found}${unseen}. Enter zooms to ${count === 1 ? "it" : "them"}.` : "No function in this graph matches.";
  }

  showFile() {
    const name = this.part(".name").textContent;
    const files = new Set(this.sources?.filter((source) => source.FullName === name).map((source) => source.FileName));
    this.part(".file").textContent = [...files].join(", ");
  }

  // point does for the keyboard what the mouse does by hovering.
  point(box) {
    this.cursor?.dispatchEvent(new MouseEvent("mouseleave"));
    this.cursor?.classList.remove("cursor");
    this.cursor = box;
    box?.dispatchEvent(new MouseEvent("mouseenter"));
    box?.classList.add("cursor");
    box?.scrollIntoView({ block: "nearest" });
    this.showFile();
  }

  key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key.startsWith("Arrow")) {
      this.point(this.cursor ? neighbour(this.boxes(), this.cursor, event.key) : this.chart.querySelector(".hilite") ?? this.boxes()[0]);
    } else if (event.key === "Enter" && this.cursor) {
      const box = this.cursor;
      for (const type of ["mousedown", "click"]) box.dispatchEvent(new MouseEvent(type));
    } else if (event.key === "Escape" || event.key === "0") {
      this.zoom("");
    } else {
      return;
    }
    event.preventDefault();
  }
}

const flameGraphs = new Map();

// loadFlame unpacks and draws a graph, the first time that it is asked for.
function loadFlame(host) {
  if (!flameGraphs.has(host)) flameGraphs.set(host, new FlameGraph(host));
  return flameGraphs.get(host).ready;
}

async function goToFlame(host) {
  const card = host.closest("details");
  beginStep((card ?? host.closest("section")).id);
  if (card) card.open = true;
  await loadFlame(host);
  host.scrollIntoView({ block: host.offsetHeight > innerHeight - 100 ? "start" : "center" });
  host.querySelector(".stacks").focus({ preventScroll: true });
}

for (const host of document.querySelectorAll(".flame")) {
  const card = host.closest("details");
  card?.addEventListener("toggle", () => card.open && loadFlame(host));
  if (!card || card.open) loadFlame(host);
}
