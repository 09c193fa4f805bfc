// T2: a blend of models, or three quantiles typed for each station and time.
import { element, note, numberField, table } from "../dom.js";
import { blending, forecastRows } from "./blending.js";

const LEVELS = ["10%", "50%", "90%"];

function typedQuantiles(desk) {
  const { times, stations } = desk.params;
  const typed = () =>
    desk.draft.quantiles?.length
      ? desk.draft.quantiles
      : times.map(() => stations.map(() => [null, null, null]));
  const rows = desk.state.rows.map((name, index) => {
    const [time, station] = [Math.floor(index / stations.length), index % stations.length];
    const changes = (level) => (value) => {
      const quantiles = structuredClone(typed());
      quantiles[time][station][level] = value;
      return { quantiles, artifact: null };
    };
    return [
      name,
      ...LEVELS.map((text, level) =>
        numberField(desk, `The ${text} value at ${name}`, typed()[time][station][level], changes(level)),
      ),
    ];
  });
  const open = !desk.draft.artifact && Boolean(desk.draft.quantiles?.length);
  return element(
    "details",
    { open },
    element("summary", {}, "Or type your own values"),
    note("Typing here replaces the blend."),
    table(["Place and time", ...LEVELS], rows),
  );
}

export function controls(desk) {
  const { draft, state } = desk;
  const current = desk.artifacts("distribution").find(({ artifact }) => artifact === draft.artifact);
  return [
    ...blending(desk, current, ({ artifact }) => desk.edit({ artifact, unreadable: {} })),
    current &&
      table(["Place and time", "Middle (10 to 90%)"], forecastRows(desk, current.artifact), "Your forecast"),
    state.details.by_station && state.task.contract !== "model-weights" && typedQuantiles(desk),
  ];
}
