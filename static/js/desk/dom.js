// Small builders for the desk's controls.
import { element } from "../map/text.js";

export { element };
export const byId = (id) => document.getElementById(id);
export const words = (name) => String(name).replaceAll(/[_-]/g, " ");
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const percent = (probability) => `${Math.round(probability * 100)}%`;
export const credits = (price) => (price ? `${+price.toFixed(2)} cr` : "free");
export const button = (textContent, onclick, options = {}) =>
  element("button", { type: "button", className: "button small", textContent, onclick, ...options });
export const labelled = (text, control) =>
  element("label", { className: "desk-field" }, element("span", {}, text), control);
export const row = (...children) => element("div", { className: "desk-row" }, ...children.filter(Boolean));
export const note = (text) => element("p", { className: "small muted" }, text);
export const heading = (text) => element("h3", {}, text);

export function select(options, value, onchange, properties = {}) {
  const made = element(
    "select",
    { onchange: () => onchange?.(made.value), ...properties },
    ...options.map(([key, text]) => new Option(text, key)),
  );
  if (options.some(([key]) => String(key) === String(value))) made.value = value;
  return made;
}

export function checkbox(text, checked, onchange, properties = {}) {
  const box = element("input", {
    type: "checkbox",
    checked,
    onchange: () => onchange(box.checked),
    ...properties,
  });
  return text ? element("label", { className: "desk-check" }, box, " ", text) : box;
}

// A number of the draft. What cannot be read, or is out of range, takes the number away and is kept as typed.
// `changes(number or null)` gives the fields of the draft that follow from it.
export function numberField(desk, label, value, changes, { min = -1e6, max = 1e6, placeholder = "" } = {}) {
  const refused = desk.draft.unreadable?.[label];
  const made = element("input", {
    inputMode: "decimal",
    maxLength: 20,
    ariaLabel: label,
    placeholder,
    value: refused ?? value ?? "",
  });
  made.ariaInvalid = refused !== undefined;
  made.oninput = () => {
    const typed = made.value.trim();
    const number = /^[-−]?(\d+[.,]?\d*|[.,]\d+) ?%?$/.test(typed)
      ? Number.parseFloat(typed.replace(",", ".").replace("−", "-"))
      : Number.NaN;
    const sound = number >= min && number <= max;
    const unreadable = withEntry(desk.draft.unreadable, label, sound || !typed ? null : typed);
    made.ariaInvalid = label in unreadable;
    desk.edit({ ...changes(sound ? number : null), unreadable }, { quiet: true });
  };
  return made;
}

// A copy in which `key` has the value, or is absent if that is null.
export function withEntry(entries, key, value) {
  const others = Object.entries(entries ?? {}).filter(([other]) => other !== key);
  return Object.fromEntries(value === null ? others : [...others, [key, value]]);
}

// A row whose first cell names a place lights it up on the map.
export function table(headings, rows, caption = "") {
  const line = (cells) => {
    const made = element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
    if (typeof cells[0] === "string") made.dataset.place = cells[0];
    return made;
  };
  const head = element("thead", {}, element("tr", {}, ...headings.map((text) => element("th", {}, text))));
  const whole = element(
    "table",
    { className: "compact" },
    caption && element("caption", {}, caption),
    head,
    element("tbody", {}, ...rows.map(line)),
  );
  return element("div", { className: "table-wrap", tabIndex: 0 }, whole);
}

// With hidden dates the server sends a made-up day, which is written here as days from the case.
export function readable(text, caseTime, hidden) {
  return String(text)
    .replaceAll(/\b(mm|m) ([hs])-1\b/g, "$1/$2")
    .replaceAll(/(\d{4}-\d\d-\d\d)T(\d\d:\d\d)(?::[\d.]+)?(Z?)/g, (_, day, time, utc) => {
      const days = Math.round((Date.parse(day) - Date.parse(caseTime.slice(0, 10))) / 864e5);
      const relative = days ? `day ${days > 0 ? "+" : ""}${days} ` : "";
      return `${hidden ? relative : `${day} `}${time}${utc && " UTC"}`;
    });
}
