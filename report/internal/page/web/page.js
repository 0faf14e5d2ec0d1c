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

document.documentElement.classList.add("live");

for (const section of document.querySelectorAll("main > section")) {
  document.getElementById("sections").append(element("a", { href: `#${section.id}` }, section.querySelector("h2").textContent));
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const announceTheme = () => dispatchEvent(new Event("themechange"));
prefersDark.addEventListener("change", announceTheme);
document.getElementById("theme").addEventListener("click", () => {
  const style = document.documentElement.style;
  const dark = style.colorScheme ? style.colorScheme === "dark" : prefersDark.matches;
  style.colorScheme = dark ? "light" : "dark";
  announceTheme();
});
