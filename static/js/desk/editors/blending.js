// Weights, corrections and adjustments of model runs. Each step gives a new distribution to `take`.
import { element, labelled, note, row } from "../dom.js";

const FORECAST_KINDS = ["model", "ensemble", "ai_model"];
const ADJUSTMENTS = [
  ["shift", "Shift by", 0],
  ["widen", "Times the spread", 1],
  ["add_spread", "Add spread", 0],
];

function weight(desk, { artifact, label }) {
  const slider = element("input", {
    type: "range",
    min: 0,
    max: 1,
    step: 0.05,
    value: desk.scratch[artifact] ?? 1,
  });
  slider.oninput = () => Object.assign(desk.scratch, { [artifact]: slider.valueAsNumber });
  return labelled(`Weight: ${label}`, slider);
}

function refinements(desk, current, take) {
  const targets = desk.params.basis ?? desk.params;
  const observations = desk.unpaid(({ source }) => source === targets.observed_by);
  const steps = [
    ["Correct bias", "correct_bias", observations],
    ["Calibrate", "calibrate", observations],
    desk.offers("add_usual_spread") && ["Add the usual spread", "add_usual_spread"],
    targets.grid && ["Smooth", "smooth"],
    desk.state.task.contract === "scenarios" && ["Make scenarios", "make_scenarios"],
  ];
  const step = ([text, tool, extra]) =>
    desk.toolButton(text, tool, () => ({ forecast: current.artifact }), take, {
      extra,
      disabled: current.steps.includes(tool),
    });
  const fields = ADJUSTMENTS.map(([, , value]) => element("input", { type: "number", step: "any", value }));
  const amounts = () =>
    Object.fromEntries(ADJUSTMENTS.map(([name], index) => [name, fields[index].valueAsNumber]));
  return [
    row(...steps.filter(Boolean).map(step)),
    row(
      ...ADJUSTMENTS.map(([, text], index) => labelled(text, fields[index])),
      desk.toolButton(
        "Apply",
        "adjust_distribution",
        () => ({ forecast: current.artifact, ...amounts() }),
        take,
      ),
    ),
  ];
}

export function blending(desk, current, take) {
  const { variable: asked } = desk.params.basis ?? desk.params;
  const kindOf = (name) => desk.state.shelf.find(({ source }) => source === name)?.kind;
  const runs = desk
    .artifacts("evidence")
    .filter(({ source, variable }) => variable === asked && FORECAST_KINDS.includes(kindOf(source)));
  const blend = () => ({
    forecasts: runs.map(({ artifact }) => artifact),
    weights: runs.map(({ artifact }) => desk.scratch[artifact] ?? 1),
  });
  return [
    !runs.length && note("Buy one or more models on the left, and blend them."),
    ...runs.map((run) => weight(desk, run)),
    desk.toolButton("Blend", "blend", blend, take, { disabled: !runs.length }),
    ...(current && desk.state.task.contract !== "model-weights" ? refinements(desk, current, take) : []),
  ];
}

// The distribution as it stands, in the words that the debrief will use.
export function forecastRows({ state }, artifact) {
  return (state.details.forecasts[artifact] ?? []).map((text, index) => [state.rows[index], text]);
}
