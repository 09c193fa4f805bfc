// T1 and T2: a chance for each named place.
import { button, heading, numberField, table, withEntry } from "../dom.js";
import { blending } from "./blending.js";
import { nowcastFrom } from "./nowcast.js";

export function controls(desk) {
  const { draft, state } = desk;
  const take = ({ artifact, probabilities }) => desk.edit({ artifact, probabilities, unreadable: {} });
  const current = desk.artifacts("distribution").findLast(({ task }) => task === state.position);
  const field = (place) => {
    const chance = draft.probabilities?.[place];
    const changes = (value) => ({
      artifact: null,
      probabilities: withEntry(desk.draft.probabilities, place, value === null ? null : value / 100),
    });
    return numberField(
      desk,
      `The chance at ${place}`,
      chance === undefined ? null : Math.round(1000 * chance) / 10,
      changes,
      { min: 0, max: 100, placeholder: "0 to 100" },
    );
  };
  const rows = state.rows.map((place, index) => [place, state.givens["Usual chance"][index], field(place)]);
  const fromModels = () => [
    ...blending(desk, current, () => {}),
    desk.toolButton(
      "Fill in from the blend",
      "threat_probabilities",
      () => ({ forecast: current.artifact }),
      take,
      { disabled: !current },
    ),
  ];
  return [
    table(["Place", "Usual chance", "Yours (%)"], rows),
    button("No threat", () =>
      take({ artifact: null, probabilities: Object.fromEntries(state.rows.map((place) => [place, 0])) }),
    ),
    heading("Or start from a tool"),
    ...(state.task.track === "T1"
      ? [nowcastFrom(desk, "Fill in", "nowcast_threats", () => ({}), take)]
      : fromModels()),
  ];
}
