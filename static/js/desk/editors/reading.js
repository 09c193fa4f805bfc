// T0: a measurement chosen with pickers, and perhaps two of them combined. annotation/desk/measuring.py reads the fields.
import { button, credits, element, heading, labelled, note, row, select } from "../dom.js";

const PLACES = [
  ["everywhere", "The whole area"],
  ["station", "One station"],
  ["circle", "Around a point"],
];
const OPERATIONS = [
  ["difference", "minus"],
  ["sum", "plus"],
  ["ratio", "divided by"],
];
const USUAL = {
  statistic: "max",
  where: "everywhere",
  clock: "UTC",
  day: 0,
  start_clock: "UTC",
  start_day: 0,
  units: "",
  series: 0,
};

function pickers(desk) {
  const { details, shelf } = desk.state;
  desk.scratch.fields ??= {
    ...USUAL,
    source: (shelf.find(({ variables }) => variables.some(({ bears }) => bears)) ?? details.series[0])
      ?.source,
  };
  const { fields } = desk.scratch;
  const set = (name) => (value) => {
    Object.assign(fields, { [name]: value }, name === "source" && { series: 0 });
    desk.showEditor();
  };
  const pick = (name, label, options) => labelled(label, select(options, fields[name], set(name)));
  const type = (name, label, placeholder = "") =>
    labelled(
      label,
      element("input", {
        value: fields[name] ?? "",
        placeholder,
        oninput: ({ target }) => Object.assign(fields, { [name]: target.value }),
      }),
    );
  const moment = (prefix, label) => {
    const relative = ["before", "after"].includes(fields[`${prefix}clock`]);
    return row(
      type(`${prefix}time`, label, relative ? "45" : "19:50"),
      pick(`${prefix}clock`, prefix ? "Start's clock" : "Clock", details.clocks),
      !relative && pick(`${prefix}day`, prefix ? "Start's day" : "Day", details.days),
    );
  };
  const series = details.series.filter(({ source }) => source === fields.source);
  const converts = fields.units && !["map", "area_at_least"].includes(fields.statistic);
  const price =
    desk.unpaid(({ source }) => source === fields.source) +
    desk.priceOf("fetch") +
    desk.priceOf("statistics") +
    (converts ? desk.priceOf("convert_units") : 0);
  const measure = async () => {
    const made = await desk.ask("measure", { fields: { ...fields, ...series[fields.series] } });
    if (made) desk.edit({ artifact: made.artifact });
  };
  return [
    row(
      pick(
        "source",
        "Source",
        [...new Set(details.series.map(({ source }) => source))].map((name) => [name, name]),
      ),
      pick(
        "series",
        "Quantity",
        series.map(({ title }, index) => [index, title]),
      ),
    ),
    row(pick("statistic", "Statistic", details.statistics), pick("where", "Where", PLACES)),
    ["map", "area_at_least"].includes(fields.statistic) &&
      type("threshold", "Threshold, in the source's unit"),
    fields.where === "station" && type("station", "Station"),
    fields.where === "circle" &&
      row(
        type("latitude", "Latitude", "35.2 N"),
        type("longitude", "Longitude", "97.5 W"),
        type("radius", "Radius (km)"),
      ),
    moment("", "Time, or end"),
    moment("start_", "Start, if a period"),
    row(
      pick("units", "Unit", [["", "The source's own"], ...details.units]),
      button(`Measure · up to ${credits(price)}`, measure),
    ),
  ];
}

function combining(desk, results) {
  const first = select(results, results.at(-2)[0]);
  const operation = select(OPERATIONS);
  const second = select(results, results.at(-1)[0]);
  const args = () => ({ first: first.value, second: second.value, operation: operation.value });
  const combine = desk.toolButton("Combine", "combine", args, ({ artifact }) => desk.edit({ artifact }));
  return row(labelled("First", first), labelled("Operation", operation), labelled("Second", second), combine);
}

const chosen = ({ state, draft }) =>
  state.details.results.find(([artifact]) => artifact === draft.artifact)?.[1];

export const warning = (desk) => (chosen(desk) ? `You answer: ${chosen(desk)}.` : "");

export function controls(desk) {
  const { results } = desk.state.details;
  const choice = ([artifact, value]) => {
    const radio = element("input", {
      type: "radio",
      name: "result",
      checked: artifact === desk.draft.artifact,
      onchange: () => desk.edit({ artifact }),
    });
    return element(
      "label",
      { className: "desk-check result" },
      radio,
      " ",
      element("strong", {}, value),
      element("small", { className: "muted" }, ` ${desk.state.labels[artifact]}`),
    );
  };
  return [
    ...pickers(desk),
    results.length
      ? heading("The one that you hand in")
      : note("Say what to measure. Measuring buys the source, and the result becomes your answer."),
    ...results.map(choice),
    results.length > 1 && desk.offers("combine") && combining(desk, results),
  ];
}
