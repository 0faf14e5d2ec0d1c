// The frame of the page: its navigation and theme, and how views attach to it.

// element builds a node. Strings among its children become text, never markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// mount starts a view if this result has a place for it.
function mount(id, start) {
  const host = document.getElementById(id);
  if (host) start(host);
}

// touching reports whether the latest press was a finger's or a pen's, which cannot hover.
let lastPointer = "mouse";
const touching = () => lastPointer !== "mouse";
addEventListener("pointerdown", (event) => (lastPointer = event.pointerType), true);
addEventListener("keydown", () => (lastPointer = "mouse"), true);

// onPressOutside calls back for a click or a tap anywhere else.
function onPressOutside(host, listener) {
  document.documentElement.addEventListener("click", (event) => event.composedPath().includes(host) || listener());
}

// onWidthChange calls back now, and whenever the width of host has changed.
function onWidthChange(host, listener) {
  let width;
  const check = () => {
    if (host.offsetWidth === width) return;
    width = host.offsetWidth;
    if (width > 0) listener();
  };
  check();
  // An observer must not change the size that it is being told of.
  new ResizeObserver(() => requestAnimationFrame(check)).observe(host);
}

document.documentElement.classList.add("live");

// The links to the sections fold into a menu where they do not fit in a row.
mount("sections", (links) => {
  const [nav, menu] = [links.parentNode, document.getElementById("menu")];
  for (const section of document.querySelectorAll("main > section")) {
    links.append(element("a", { href: `#${section.id}` }, section.querySelector("h2").firstChild.textContent));
  }
  const close = () => (menu.ariaExpanded = false);
  menu.addEventListener("click", () => (menu.ariaExpanded = menu.ariaExpanded !== "true"));
  nav.addEventListener("keydown", (event) => event.key === "Escape" && close());
  onPressOutside(menu, close);
  const fold = () => {
    nav.classList.remove("folded");
    nav.classList.toggle("folded", links.scrollWidth > links.clientWidth);
  };
  // Measuring before the other views are built would lay the page out once more.
  queueMicrotask(() => onWidthChange(nav, fold));
});

// A chosen theme is kept for the next page, where the browser allows it.
mount("theme", (button) => {
  const key = "rbbench-theme";
  const style = document.documentElement.style;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const announce = () => dispatchEvent(new Event("themechange"));
  const withStorage = (use) => {
    try {
      use(localStorage);
    } catch {
      // A sandboxed page has none.
    }
  };
  withStorage((storage) => (style.colorScheme = storage.getItem(key) ?? ""));
  prefersDark.addEventListener("change", announce);
  button.addEventListener("click", () => {
    // The second press goes back to following the system.
    const other = prefersDark.matches ? "light" : "dark";
    style.colorScheme = style.colorScheme === other ? "" : other;
    withStorage((storage) => storage.setItem(key, style.colorScheme));
    announce();
  });
});
