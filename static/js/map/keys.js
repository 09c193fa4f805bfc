// The keys of an AWIPS display. They drive the map that has the focus, or else the first on the page.
const PLAIN = {
  ArrowLeft: (map) => map.back(),
  ArrowRight: (map) => map.forward(),
  PageUp: (map) => map.changeSpeed(1),
  PageDown: (map) => map.changeSpeed(-1),
  " ": (map) => map.play(),
  "+": (map) => map.zoomIn(),
  "=": (map) => map.zoomIn(),
  "-": (map) => map.zoomOut(),
  0: (map) => map.fit(),
  1: (map) => map.setPanels(1),
  2: (map) => map.setPanels(2),
  4: (map) => map.setPanels(4),
};
const WITH_CONTROL = { ArrowLeft: (map) => map.first(), ArrowRight: (map) => map.last() };
const WITH_SHIFT = {
  ArrowLeft: (map) => map.pan(-1, 0),
  ArrowRight: (map) => map.pan(1, 0),
  ArrowUp: (map) => map.pan(0, -1),
  ArrowDown: (map) => map.pan(0, 1),
};

function inView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

// After a click the loop's keys stay the loop's. Whoever tabs to a control keeps its own keys.
let pointing = false;
addEventListener("pointerdown", () => (pointing = true), true);
addEventListener("keydown", ({ key }) => (pointing &&= key !== "Tab"), true);

export function onKey(event) {
  const { target, key } = event;
  if (event.altKey || event.defaultPrevented) return;
  const clicked = pointing && [" ", "ArrowLeft", "ArrowRight"].includes(key) && !target.closest("dialog");
  if (target.matches("input:not([type=range], [type=radio], [type=checkbox]), textarea, [contenteditable]")) return;
  if (!clicked && target.matches("input:not(.map-slider), select")) return;
  if (!clicked && key === " " && target.matches("button, summary")) return;
  const map = (target.closest("[data-map]") ?? [...document.querySelectorAll("[data-map]")].find(inView))?.wrbMap;
  const action = event.ctrlKey || event.metaKey ? WITH_CONTROL[key] : (event.shiftKey && WITH_SHIFT[key]) || PLAIN[key];
  if (!map || !action) return;
  event.preventDefault();
  if (key === " " && target.matches("button, summary, input")) target.blur(); // Or its release would press it.
  action(map);
}
