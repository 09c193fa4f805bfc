// T1: contours of probability, for each of a few events.
import { button, checkbox, element, labelled, note, percent, row, select } from "../dom.js";
import { nowcastFrom } from "./nowcast.js";

const METHODS = [
  ["probabilistic", "Probabilistic nowcast"],
  ["learned", "Learned nowcast"],
  ["extrapolation", "Extrapolation"],
  ["persistence", "Persistence"],
];

function undrawn({ state, draft, drawing: pen }) {
  if (draft.no_threat || draft.artifact) return "";
  const blank = state.rows.filter((_, index) => !pen.contours.some(({ event }) => event === index)).length;
  return blank ? `${blank} of ${state.rows.length} events have no contour, and count as 0% everywhere.` : "";
}

export function warning(desk) {
  const corners = desk.drawing.points.length;
  const unclosed =
    corners > 2
      ? "The contour that you are drawing will be closed."
      : "The contour that you began is too short to keep.";
  return `${corners ? unclosed : ""} ${undrawn(desk)}`;
}

function events(desk) {
  const { drawing: pen, state, draft } = desk;
  const choice = (text, index) => {
    const count = pen.contours.filter(({ event }) => event === index).length;
    const blank = draft.artifact ? "the tool's" : "0% so far";
    const badge = element(
      "span",
      { className: `badge ${count || draft.artifact ? "ok" : "warning"}` },
      count ? `${count} drawn` : blank,
    );
    const made = button("", () => pen.choose({ event: index }), {
      className: "button small event",
      ariaPressed: index === pen.event,
    });
    made.append(element("span", {}, text), badge);
    return made;
  };
  return element(
    "div",
    { className: "events", role: "group", ariaLabel: "Event to draw" },
    ...state.rows.map(choice),
  );
}

function levels({ drawing: pen, state }) {
  const level = (probability) =>
    button(percent(probability), () => pen.choose({ probability }), {
      ariaPressed: probability === pen.probability,
      style: `--swatch: ${pen.colourOf(probability)}`,
    });
  return element(
    "div",
    { className: "levels", role: "group", ariaLabel: "Chance inside the next contour" },
    ...[0, ...state.levels].map(level),
  );
}

function startingPoint(desk) {
  if (desk.draft.artifact)
    return [
      row(
        "Drawn over a tool's forecast",
        button("Drop it", () => desk.edit({ artifact: null })),
      ),
    ];
  const method = select(METHODS, desk.scratch.method, (name) =>
    Object.assign(desk.scratch, { method: name }),
  );
  const take = ({ artifact }) => {
    desk.drawing.setPreviewing(true);
    desk.edit({ artifact });
  };
  return [
    labelled("Or start from a tool", method),
    nowcastFrom(desk, "Run", "run_nowcast", () => ({ method: method.value }), take),
  ];
}

export function controls(desk) {
  const { drawing: pen, draft, state } = desk;
  const own = (event) => pen.contours.filter((contour) => contour.event === event);
  const copy = (from) =>
    desk.edit({
      contours: [
        ...pen.contours.filter((one) => one.event !== pen.event),
        ...own(Number(from)).map((one) => ({ ...one, event: pen.event })),
      ],
    });
  const others = [...state.rows.entries()].filter(([index]) => index !== pen.event && own(index).length);
  const remove = (contour) =>
    button("Remove", () => desk.edit({ contours: pen.contours.filter((one) => one !== contour) }), {
      className: "button quiet small",
    });
  const help =
    "Click to draw, and on the first point to close. Drag a point to move it. Keys: V adds a point at the centre, C closes, Esc drops.";
  return [
    !desk.artifacts("evidence").length &&
      element("p", { className: "notice" }, "The map is empty until you buy evidence on the left."),
    !state.drawable && note("To draw, choose the radar's grid above the map."),
    events(desk),
    levels(desk),
    note(
      pen.tracking ? `Click the storm on ${pen.marks.length ? "another frame (← →)" : "this frame"}.` : help,
    ),
    row(
      button("Undo", () => desk.undo()),
      button("Redo", () => desk.redo()),
      button("Track a storm", () => pen.choose({ tracking: !pen.tracking, marks: [] }), {
        ariaPressed: pen.tracking,
      }),
      button("No threat", () => desk.edit({ no_threat: true }, { replace: true })),
    ),
    pen.motion &&
      row(
        note(pen.describeMotion()),
        button("Add its swath", () => pen.addSwath()),
      ),
    ...own(pen.event).map((contour) =>
      row(`Contour ${pen.contours.indexOf(contour) + 1}: ${percent(contour.probability)}`, remove(contour)),
    ),
    others.length && labelled("Copy the contours of", select([["", "…"], ...others], "", copy)),
    ...startingPoint(desk),
    checkbox("Preview the grid that is scored", pen.previewing, (on) => pen.setPreviewing(on)),
    draft.no_threat && note("No threat: 0% everywhere."),
  ];
}
