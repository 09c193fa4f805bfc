// The evidence shelf, and the documents that were bought from it.
import { button, byId, credits, element, note, row, words } from "./dom.js";

function line(desk, source, listed) {
  const held = desk
    .artifacts("evidence")
    .findLast((one) => one.source === source.source && one.variable === listed.variable);
  const name = `${source.source} ${words(listed.variable)}`;
  const price = desk.priceOf("fetch") + (source.bought ? 0 : source.price);
  let control = button(`Buy · ${credits(price)}`, () => desk.call("fetch", listed.fetch), {
    ariaLabel: `Buy ${name} for ${+price.toFixed(2)} credits`,
    disabled: price > desk.state.left.cost,
  });
  if (held && ["grid", "table"].includes(held.form)) {
    control = desk.toolButton(
      "Check",
      "check_quality",
      () => ({ evidence: held.artifact }),
      () => {},
      { className: "button quiet small", ariaLabel: `Check ${name}` },
    );
  } else if (held) control = element("span", { className: "badge ok" }, "Bought");
  const title = element("span", {}, listed.title, element("small", { className: "muted" }, ` ${listed.age}`));
  return element("div", {}, row(title, control), listed.checked ? note(`${listed.checked}.`) : "");
}

function card(desk, source, bears) {
  const lines = source.variables
    .filter((listed) => listed.bears === bears)
    .map((listed) => line(desk, source, listed));
  const suspect = source.health === "suspect";
  const mark = button(
    suspect ? "Marked suspect" : "Mark suspect",
    () => desk.call("report_health", { source: source.source, status: suspect ? "healthy" : "suspect" }),
    {
      className: "button quiet small",
      ariaPressed: suspect,
      ariaLabel: `Mark ${source.source} as suspect`,
      title: "A suspect source is not cited for your own numbers",
    },
  );
  const markable = source.bought && source.kind !== "text";
  return (
    lines.length &&
    element(
      "div",
      { className: "card source" },
      row(element("strong", {}, source.source), markable && mark),
      ...lines,
    )
  );
}

export function showShelf(desk) {
  const cards = (bears) => desk.state.shelf.map((source) => card(desk, source, bears)).filter(Boolean);
  const [first, others] = [cards(true), cards(false)];
  const rest = element(
    "details",
    { open: Boolean(desk.scratch.allSources) },
    element("summary", {}, `Other sources (${others.length})`),
    ...others,
  );
  rest.ontoggle = () => {
    desk.scratch.allSources = rest.open;
  };
  byId("shelf").replaceChildren(
    ...(first.length ? first : [note("This task needs no evidence.")]),
    others.length ? rest : "",
  );
}

// Those that bear on the task. Other texts are under the map.
export function showDocuments(desk) {
  const bearing = desk.state.shelf.flatMap(({ source, variables }) =>
    variables.filter(({ bears }) => bears).map((listed) => ({ source, ...listed })),
  );
  const documents = desk.artifacts("evidence").flatMap(({ source, variable, texts }) => {
    const title = texts && bearing.find((one) => one.source === source && one.variable === variable)?.title;
    if (!title) return [];
    const lines = texts
      .at(-1)
      .text.split("\n")
      .map((text, index) => element("p", { className: index ? "" : "small muted" }, text));
    const made = element(
      "details",
      { className: "card document", open: desk.scratch[title] ?? true },
      element("summary", {}, title),
      ...lines,
    );
    made.ontoggle = () => {
      desk.scratch[title] = made.open;
    };
    return [made];
  });
  byId("documents").replaceChildren(...documents);
}
