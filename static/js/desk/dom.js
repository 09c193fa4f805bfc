import { element } from "../map/text.js";

export { element };
export const byId = (id) => document.getElementById(id);
export const words = (name) => String(name).replaceAll(/[_-]/g, " ");
export const percent = (probability) => `${Math.round(probability * 100)}%`;
export const button = (textContent, onclick, options = {}) => element("button", { type: "button", className: "button small", textContent, onclick, ...options });
export const labelled = (text, control) => element("label", { className: "desk-field" }, element("span", {}, text), control);
export const row = (...children) => element("div", { className: "desk-row" }, ...children.filter(Boolean));
export const note = (text) => element("p", { className: "small muted" }, text);

export function select(options, value, onchange) {
  const made = element("select", { onchange: () => onchange?.(made.value) }, ...options.map(([key, text]) => new Option(text, key)));
  if (options.some(([key]) => String(key) === String(value))) made.value = value;
  return made;
}

export function numberInput(value, onchange, options = {}) {
  const made = element("input", { type: "number", step: "any", value: value ?? "", ...options });
  made.oninput = () => made.validity.valid && onchange?.(made.value === "" ? null : made.valueAsNumber);
  return made;
}

export function checkbox(text, checked, onchange) {
  const box = element("input", { type: "checkbox", checked, onchange: () => onchange(box.checked) });
  return element("label", { className: "desk-check" }, box, " ", text);
}

export function table(headings, rows) {
  const line = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  return element("div", { className: "table-wrap" }, element("table", { className: "compact" }, element("thead", {}, line("th", headings)), element("tbody", {}, ...rows.map((cells) => line("td", cells)))));
}

// With hidden dates the server sends a made-up day, which is written here as days from the case.
export function readable(text, caseTime, hidden) {
  return String(text).replaceAll(/\b(mm|m) ([hs])-1\b/g, "$1/$2").replaceAll(/(\d{4}-\d\d-\d\d)T(\d\d:\d\d)(?::[\d.]+)?(Z?)/g, (_, day, time, utc) => {
    const days = Math.round((Date.parse(day) - Date.parse(caseTime.slice(0, 10))) / 864e5);
    const date = !hidden ? `${day} ` : days ? `day ${days > 0 ? "+" : ""}${days} ` : "";
    return `${date}${time}${utc && " UTC"}`;
  });
}
