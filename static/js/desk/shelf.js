// The evidence shelf: each source with its price and age.
import { button, byId, element, row, words } from "./dom.js";

// How far back a purchase reaches, by kind of source: enough for a loop or a meteogram.
const HOURS = { radar: 1, satellite: 1, lightning: 1, station: 73, sounding: 12, text: 24, report: 6 };

function age(minutes) {
  if (minutes > 5e6) return "undated";
  return minutes < 120 ? `${Math.round(minutes)} min old` : minutes < 4320 ? `${Math.round(minutes / 60)} h old` : `${Math.round(minutes / 1440)} days old`;
}

export function showShelf(desk) {
  const { params, state } = desk;
  const asked = params.basis ?? params;
  const fetched = desk.artifacts("evidence");
  const cards = state.shelf.map((source) => {
    const lines = source.variables.map(({ variable, age_minutes: minutes }) => {
      const held = fetched.findLast((one) => one.source === source.source && one.variable === variable);
      const price = desk.priceOf("fetch") + (source.bought ? 0 : source.price);
      const name = `${source.source} ${words(variable)}`;
      const control = held
        ? button("Check", () => desk.call("check_quality", { evidence: held.artifact }).then(() => (byId("log-box").open = true)), { title: `Quality checks, ${desk.priceOf("check_quality")} credits`, ariaLabel: `Check ${name}`, className: "button quiet small" })
        : button(`Buy ${+price.toFixed(2)}`, () => desk.call("fetch", { source: source.source, variable, hours: HOURS[source.kind] ?? 0 }), { ariaLabel: `Buy ${name} for ${+price.toFixed(2)} credits`, disabled: price > state.left.cost });
      const wanted = variable === (asked.source_variable ?? asked.variable) && (asked.source ?? source.source) === source.source;
      if (wanted && !held) control.classList.add("primary");
      return { wanted, line: row(element("span", {}, words(variable), element("small", { className: "muted" }, ` ${age(minutes)}`)), control) };
    });
    const suspect = source.health === "suspect";
    const mark = button("Suspect", () => desk.call("report_health", { source: source.source, status: suspect ? "healthy" : "suspect" }), {
      className: "button quiet small", ariaPressed: suspect, ariaLabel: `Mark ${source.source} as suspect`, title: "A suspect source is not cited for your own numbers",
    });
    lines.sort((a, b) => b.wanted - a.wanted);
    const card = element("div", { className: "card source" }, row(element("strong", {}, source.source), source.bought && mark), ...lines.map(({ line }) => line));
    return { wanted: lines.some(({ wanted }) => wanted), card };
  });
  byId("shelf").replaceChildren(...cards.sort((a, b) => b.wanted - a.wanted).map(({ card }) => card));
}
