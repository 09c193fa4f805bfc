// Answers that are drawn: spans of the item's text, and a polygon on its map. Each lives in a field, as JSON.
function pairsOf(field) {
  try {
    return JSON.parse(field.value).filter((pair) => pair.length === 2);
  } catch {
    return [];
  }
}

function add(field, pair) {
  field.value = JSON.stringify([...pairsOf(field), pair]);
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

const length = (text) => [...text].length; // In code points, as the server counts.

export function startMarking(form) {
  const text = document.querySelector("[data-text]");
  const words = text?.textContent ?? "";
  const fieldOf = (kind) => form.querySelector(`.active[data-kind=${kind}] [name]`) ?? form.querySelector(`[data-kind=${kind}] [name]`);

  function paintSpans() {
    if (!text || !fieldOf("span")) return;
    const letters = [...words];
    const parts = [];
    let at = 0;
    for (const [start, end] of pairsOf(fieldOf("span")).sort((a, b) => a[0] - b[0])) {
      const textContent = letters.slice(Math.max(at, start), end).join("");
      parts.push(letters.slice(at, start).join(""), Object.assign(document.createElement("mark"), { textContent }));
      at = Math.max(at, end);
    }
    text.replaceChildren(...parts, letters.slice(at).join(""));
  }

  function paintPolygon() {
    for (const panel of document.querySelector("#evidence [data-map]")?.wrbMap?.panels ?? []) {
      if (!panel.box) continue;
      if (!panel.find(".outline")) panel.element.insertAdjacentHTML("beforeend", '<svg class="outline"><polygon/></svg>');
      const points = pairsOf(fieldOf("polygon")).map(([column, row]) => panel.pixelOf({ column, row }));
      panel.find(".outline polygon").setAttribute("points", points.join(" "));
    }
    requestAnimationFrame(paintPolygon); // It follows every pan and zoom.
  }

  text?.addEventListener("pointerup", () => {
    const chosen = getSelection().rangeCount ? getSelection().getRangeAt(0) : null;
    if (!fieldOf("span") || !chosen || chosen.collapsed || !text.contains(chosen.commonAncestorContainer)) return;
    const before = new Range();
    before.setStart(text, 0);
    before.setEnd(chosen.startContainer, chosen.startOffset);
    const start = length(before.toString());
    add(fieldOf("span"), [start, start + length(chosen.toString())]);
  });
  form.addEventListener("keydown", (event) => {
    const quote = event.target.matches("[data-quote]") && event.key === "Enter" && event.target.value;
    if (!quote) return;
    event.preventDefault();
    const found = words.indexOf(quote);
    event.target.setCustomValidity(found < 0 ? "These words are not in the text." : "");
    if (!event.target.reportValidity()) return;
    const start = length(words.slice(0, found));
    event.target.value = "";
    add(fieldOf("span"), [start, start + length(quote)]);
  });
  form.addEventListener("click", ({ target }) => {
    if (!target.matches("[data-clear]")) return;
    const field = target.closest(".question").querySelector("[name]");
    field.value = "";
    field.dispatchEvent(new Event("input", { bubbles: true }));
  });
  if (fieldOf("polygon")) {
    const corner = (event) => {
      const cell = event.shiftKey && event.target.closest("[data-map]")?.wrbMap.cellAt(event);
      if (cell) add(fieldOf("polygon"), [cell.column, cell.row].map((value) => Math.round(value * 10) / 10));
    };
    document.addEventListener("pointerup", corner, true);
    paintPolygon();
  }
  form.addEventListener("input", paintSpans);
  return paintSpans;
}
