// T1: the rain at a few places, estimated from the gauges that the forecaster trusts.
import { checkbox, labelled, note, row, select, table } from "../dom.js";
import { forecastRows } from "./blending.js";

const METHODS = [
  ["median", "Median"],
  ["mean", "Mean"],
];
const COUNTS = [1, 2, 3, 5, 8].map((count) => [count, `${count} nearest`]);

export function controls(desk) {
  const { draft, state, scratch, params } = desk;
  const { gauges } = state.details;
  const dropped = draft.dropped ?? [];
  const groups = desk
    .artifacts("evidence")
    .filter(
      ({ variable, valid_time: time }) => variable === params.basis.variable && time === params.basis.origin,
    );
  const trust = (name) => (on) =>
    desk.edit({
      dropped: on ? dropped.filter((other) => other !== name) : [...dropped, name],
      artifact: null,
    });
  const line = ({ name, rain, place, km, error }) => [
    name,
    String(rain),
    `${place}, ${km} km`,
    String(error ?? "–"),
    checkbox("", !dropped.includes(name), trust(name), { ariaLabel: `Use ${name}` }),
  ];
  const method = select(METHODS, scratch.method, (name) => Object.assign(scratch, { method: name }));
  const nearest = select(COUNTS, scratch.nearest ?? 5, (count) => Object.assign(scratch, { nearest: count }));
  const args = () => ({
    gauges: groups.map(({ artifact }) => artifact),
    weights: Object.fromEntries(dropped.map((name) => [name, 0])),
    method: method.value,
    nearest: Number(nearest.value),
  });
  const estimate = desk.toolButton(
    "Estimate",
    "estimate_from_gauges",
    args,
    ({ artifact }) => desk.edit({ artifact }),
    { disabled: !groups.length },
  );
  return [
    gauges.length
      ? table(
          ["Gauge", "Rain (mm)", "Nearest place", "Past error", "Use"],
          gauges.map(line),
          "Untick those that you distrust, then estimate.",
        )
      : note("Buy groups of gauges on the left. The nearest come first."),
    row(labelled("Take the", method), labelled("Of the", nearest), estimate),
    draft.artifact &&
      table(["Place", "Middle (10 to 90%)"], forecastRows(desk, draft.artifact), "Your estimate"),
  ];
}
