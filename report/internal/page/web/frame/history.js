// Lets Back undo a jump or a zoom, where it would otherwise leave the page.
//
// Each entry of the browser's history holds the state of every tracked view.

const trackedViews = new Map();
// Safari refuses over 100 changes to the history in 30 s, so a scroll wheel's are gathered.
const saveDelay = 400;
let pendingSave;

// track adds a view. restore gets what save returned, or undefined for an entry
// from before the view was there. Views are restored in the order of these calls.
function track(name, save, restore) {
  trackedViews.set(name, { save, restore });
}

function writeHistory(method, address) {
  clearTimeout(pendingSave);
  try {
    history[method](Object.fromEntries([...trackedViews].map(([name, view]) => [name, view.save()])), "", address);
  } catch {
    // A sandboxed page has no history of its own.
  }
}

// viewChanged notes a change that is not worth a step of its own.
function viewChanged() {
  clearTimeout(pendingSave);
  pendingSave = setTimeout(() => writeHistory("replaceState"), saveDelay);
}

// beginStep comes before a change that Back should undo. id is where it leads, if it scrolls.
function beginStep(id) {
  writeHistory("replaceState");
  writeHistory("pushState", id && `#${id}`);
  viewChanged();
}

// A link within the page makes an entry by itself.
addEventListener("click", (event) => event.target.closest?.("a") && writeHistory("replaceState"), true);
addEventListener("popstate", ({ state }) => {
  if (state) for (const [name, view] of trackedViews) view.restore(state[name]);
  viewChanged();
});
