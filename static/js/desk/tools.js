// Every agent tool as a form made from its schema; the results; and claims.
import { button, byId, checkbox, credits, element, labelled, note, select, words } from "./dom.js";

const NAMES_ARTIFACTS =
  /^(evidence|radar|forecasts?|first|second|measurement|artifacts?|cards|exposure|layers|start_from)$/;

// A control for one argument, with a function that reads it; undefined leaves the argument out.
function control(desk, name, property, schema) {
  let type = property.anyOf?.[0] ?? property;
  if (type.$ref) type = schema.$defs[type.$ref.split("/").at(-1)];
  const sources = desk.state.shelf.map(({ source }) => [source, source]);
  const named = type.type === "string" || type.items?.type === "string";
  const options =
    type.enum?.map((value) => [value, words(value)]) ??
    (named &&
      (/^sources?$/.test(name)
        ? sources
        : NAMES_ARTIFACTS.test(name) &&
          desk
            .artifacts()
            .reverse()
            .map((made) => [made.artifact, made.label])));
  if (options && type.type === "array") {
    const list = Object.assign(select(options), { multiple: true, selectedIndex: -1 });
    return [list, () => [...list.selectedOptions].map(({ value }) => value)];
  }
  if (options) {
    const list = select(schema.required?.includes(name) ? options : [["", "(default)"], ...options]);
    return [list, () => list.value || undefined];
  }
  const field = /number|integer/.test(type.type)
    ? element("input", { type: "number", step: "any" })
    : element("input");
  field.placeholder =
    type.format === "date-time"
      ? desk.state.task.decision_time
      : (JSON.stringify(property.default ?? undefined) ?? "");
  const parse = type.type === "string" ? String : JSON.parse;
  return [field, () => (field.value === "" ? undefined : parse(field.value))];
}

export function showToolForm(desk, chosen = desk.scratch.tool ?? "check_quality") {
  const offered = desk.tools.filter((tool) => desk.offers(tool.name));
  const { name, description, schema, price } = offered.find((tool) => tool.name === chosen) ?? offered[0];
  desk.scratch.tool = name;
  const controls = Object.entries(schema.properties).map(([key, property]) => [
    key,
    ...control(desk, key, property, schema),
    property.description,
  ]);
  const run = async () => {
    let args;
    try {
      args = Object.fromEntries(controls.map(([key, , read]) => [key, read()]));
    } catch {
      return desk.complain("A list or table must be written as JSON, such as [1, 2].");
    }
    if (await desk.call(name, args)) byId("log-box").open = true;
  };
  byId("tool-form").replaceChildren(
    labelled(
      "Tool",
      select(
        offered.map((tool) => [tool.name, words(tool.name)]),
        name,
        (other) => showToolForm(desk, other),
      ),
    ),
    note(description),
    ...controls.map(([key, field, , title]) =>
      Object.assign(labelled(words(key), field), { title: title ?? "" }),
    ),
    button(`Run · ${credits(price)}`, run),
  );
}

export function showLog(desk) {
  const entries = desk.state.log
    .toReversed()
    .map(({ tool, result: { png, ...result } }, index) =>
      element(
        "details",
        { open: index === 0 },
        element("summary", {}, words(tool)),
        png ? element("img", { src: `data:image/png;base64,${png}`, alt: "The map that the tool drew" }) : "",
        element("pre", {}, desk.text(JSON.stringify(result, null, 1).replaceAll(/^\s*[[\]{}],?\n|"/gm, ""))),
      ),
    );
  byId("log").replaceChildren(...(entries.length ? entries : [note("What tools return is listed here.")]));
}

export function showClaimForm(desk) {
  const statement = element("input", {
    maxLength: 2000,
    value: byId("claim-form").querySelector("input")?.value ?? "",
  });
  const cited = new Set();
  const write = () =>
    desk.call("write_claim", {
      statement: statement.value,
      evidence: [...cited].map((artifact) => ({ artifact })),
    });
  byId("claim-form").replaceChildren(
    labelled("Statement", statement),
    ...desk
      .artifacts()
      .map((made) =>
        checkbox(`Cite ${made.label}`, false, (on) => cited[on ? "add" : "delete"](made.artifact)),
      ),
    button("Write the claim", write),
  );
}
