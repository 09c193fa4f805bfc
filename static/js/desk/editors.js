// One editor for each form of answer. Each returns its elements, and writes to the desk's draft.
import { button, byId, checkbox, element, labelled, note, numberInput, percent, row, select, table, words } from "./dom.js";
import { describeArtifact, showToolForm } from "./tools.js";

const MOST_TYPED_CELLS = 60;
const FORECAST_KINDS = ["model", "ensemble", "ai_model"];

const toolButton = (desk, text, tool, args, then, disabled = false) =>
  button(`${text} (${desk.priceOf(tool)})`, async () => {
    const result = await desk.call(tool, args());
    if (result) then(result);
  }, { disabled, title: "The price in credits is in brackets" });

function radarOf(desk) {
  const { source, source_variable: variable } = desk.params.basis ?? desk.params;
  return desk.artifacts("evidence").findLast((one) => one.source === source && one.variable === variable)?.artifact;
}

export function noThreat(desk) {
  const zeros = () => Object.fromEntries(desk.params.threats.map(({ place }) => [place, 0]));
  return { drawing: { no_threat: true }, cards: { no_threat: true }, threats: desk.state.form === "threats" && { probabilities: zeros() } }[desk.state.form];
}

export function undrawn({ state, params, draft, drawing: pen }) {
  if (state.form !== "drawing" || draft.no_threat || draft.artifact) return "";
  const blank = params.events.filter((_, index) => !pen.contours.some(({ event }) => event === index)).length;
  return blank ? `${blank} of ${params.events.length} events have no contour, and count as 0% everywhere.` : "";
}

function drawing(desk) {
  const { drawing: pen, params, draft, state } = desk;
  const own = (event) => pen.contours.filter((contour) => contour.event === event);
  const title = (asked, index) => `${params.units === "1" ? "Any" : `≥ ${asked.threshold} ${desk.text(params.units)}`}, ${asked.start_minutes}–${asked.end_minutes} min${own(index).length ? ` · ${own(index).length} drawn` : ""}`;
  const choose = (changes) => (Object.assign(pen, changes), pen.showPreview(), desk.showEditor());
  const copy = (from) => desk.edit({ contours: [...pen.contours.filter((one) => one.event !== pen.event), ...own(Number(from)).map((one) => ({ ...one, event: pen.event }))] });
  const others = params.events.map((asked, index) => [index, title(asked, index)]).filter(([index]) => index !== pen.event && own(index).length);
  const method = select(["probabilistic", "learned", "extrapolation", "persistence"].map((name) => [name, name]), pen.method, (name) => (pen.method = name));
  return [
    !desk.artifacts("evidence").length && element("p", { className: "notice" }, "The map is empty until you buy evidence on the left."),
    !state.drawable && note("To draw, choose the radar's grid above the map."),
    labelled(`Event, within ${params.events[pen.event].radius_km} km`, select(params.events.map((asked, index) => [index, title(asked, index)]), pen.event, (index) => choose({ event: Number(index), points: [] }))),
    element("div", { className: "levels", role: "group", ariaLabel: "Probability of the next contour" }, ...[0, ...state.levels].map((level) => button(percent(level), () => choose({ probability: level }), { ariaPressed: level === pen.probability }))),
    note(pen.tracking ? `Click the storm on ${pen.marks.length ? "another frame (← →)" : "this frame"}.` : "Click to draw, and on the first point to close. Drag a point to move it. Keys: V adds a point at the centre, C closes, Esc drops."),
    row(button("Undo", () => desk.undo()), button("Redo", () => desk.redo()), button("Track a storm", () => choose({ tracking: !pen.tracking, marks: [], points: [] }), { ariaPressed: pen.tracking })),
    pen.motion && row(note(pen.describeMotion()), button("Add its swath", () => pen.addSwath())),
    ...own(pen.event).map((contour) => row(`Contour ${pen.contours.indexOf(contour) + 1}: ${percent(contour.probability)}`, button("Remove", () => desk.edit({ contours: pen.contours.filter((one) => one !== contour) }), { className: "button quiet small" }))),
    others.length && labelled("Copy the contours of", select([["", "…"], ...others], "", copy)),
    draft.artifact
      ? row("Drawn over a tool's forecast", button("Drop it", () => desk.edit({ artifact: null })))
      : row(labelled("Or start from", method), toolButton(desk, "Run", "run_nowcast", () => ({ method: method.value, radar: radarOf(desk) }), ({ artifact }) => (pen.setPreviewing(true), desk.edit({ artifact })), !radarOf(desk))),
    checkbox("Preview the grid that is scored", pen.previewing, (on) => pen.setPreviewing(on)),
    note(draft.no_threat ? "No threat: 0% everywhere." : undrawn(desk)),
  ];
}

// Weights, corrections and adjustments, each giving a new distribution to `take`.
function blending(desk, current, take) {
  const targets = desk.params.basis ?? desk.params;
  const kindOf = (name) => desk.state.shelf.find(({ source }) => source === name)?.kind;
  const runs = desk.artifacts("evidence").filter(({ source, variable }) => variable === targets.variable && FORECAST_KINDS.includes(kindOf(source)));
  const weights = (desk.weights ??= {});
  const amounts = { shift: 0, widen: 1, add_spread: 0 };
  const on = (args = {}) => () => ({ forecast: current.artifact, ...args });
  const steps = [["Correct bias", "correct_bias"], ["Calibrate", "calibrate"], targets.grid && ["Smooth", "smooth"], desk.state.task.contract === "scenarios" && ["Make scenarios", "make_scenarios"]];
  const adjustable = current && desk.state.task.contract !== "model-weights";
  return [
    !runs.length && note(`Buy ${words(targets.variable)} from one or more models.`),
    ...runs.map((run) => labelled(`Weight of ${describeArtifact(run)}`, numberInput(weights[run.artifact] ?? 1, (value) => (weights[run.artifact] = value ?? 0), { type: "range", min: 0, max: 1, step: 0.05 }))),
    toolButton(desk, "Blend", "blend", () => ({ forecasts: runs.map(({ artifact }) => artifact), weights: runs.map(({ artifact }) => weights[artifact] ?? 1) }), take, !runs.length),
    adjustable && row(...steps.filter(Boolean).map(([text, tool]) => toolButton(desk, text, tool, on(), take, current.steps.includes(tool)))),
    adjustable && row(...Object.keys(amounts).map((name) => labelled(words(name), numberInput(amounts[name], (value) => (amounts[name] = value ?? undefined)))), toolButton(desk, "Apply", "adjust_distribution", () => on(amounts)(), take)),
    current && table(["Valid", `Mean (${targets.units})`, "Spread"], current.times.map(({ time, mean, spread }) => [desk.text(time), String(mean), String(spread)])),
  ];
}

function distribution(desk) {
  const { times, stations } = desk.params;
  const current = desk.artifacts("distribution").find(({ artifact }) => artifact === desk.draft.artifact);
  const typed = () => (desk.draft.quantiles?.length ? desk.draft.quantiles : times.map(() => stations.map(() => [null, null, null])));
  const cell = (t, s, q) => numberInput(typed()[t][s][q], (value) => {
    const quantiles = structuredClone(typed());
    quantiles[t][s][q] = value;
    desk.edit({ quantiles, artifact: null }, { quiet: true });
  }, { ariaLabel: `${stations[s]} ${desk.text(times[t])} ${[10, 50, 90][q]}%` });
  const few = stations.length && stations.length * times.length <= MOST_TYPED_CELLS && desk.state.task.contract !== "model-weights";
  const rows = few ? times.flatMap((time, t) => stations.map((name, s) => [`${name} ${desk.text(time)}`, ...[0, 1, 2].map((q) => cell(t, s, q))])) : [];
  return [
    ...blending(desk, current, ({ artifact }) => desk.edit({ artifact })),
    few && element("details", { open: !current && Boolean(desk.draft.quantiles?.length) }, element("summary", {}, "Or enter quantiles"), table(["", "10%", "50%", "90%"], rows)),
  ];
}

function threats(desk) {
  const { params, draft, state } = desk;
  const take = ({ artifact, probabilities }) => desk.edit({ artifact, probabilities });
  const current = desk.artifacts("distribution").findLast(({ task }) => task === state.position);
  const field = ({ place }) => numberInput(draft.probabilities?.[place] === undefined ? null : Math.round(1000 * draft.probabilities[place]) / 10, (value) => {
    const { [place]: _, ...others } = desk.draft.probabilities ?? {};
    desk.edit({ artifact: null, probabilities: value === null ? others : { ...others, [place]: value / 100 } }, { quiet: true });
  }, { min: 0, max: 100, ariaLabel: `Probability at ${place}` });
  return [
    describeThreat(desk),
    table(["Place", "Climate", "Yours (%)"], params.threats.map((threat) => [words(threat.place), percent(threat.climatology), field(threat)])),
    ...(state.task.track === "T1"
      ? [toolButton(desk, "Fill in from the nowcast", "nowcast_threats", () => ({ radar: radarOf(desk) }), take, !radarOf(desk))]
      : [...blending(desk, current, () => {}), toolButton(desk, "Fill in from the blend", "threat_probabilities", () => ({ forecast: current.artifact }), take, !current)]),
  ];
}

function describeThreat(desk) {
  const [{ variable, direction, threshold, units, valid_from: from, valid_to: to }] = desk.params.threats;
  return note(desk.text(`${words(variable)} ${direction === "above" ? "≥" : "≤"} ${threshold} ${units}, ${from === to ? to : `${from} to ${to}`}`));
}

function reading(desk) {
  const { params, draft } = desk;
  const isMap = !desk.state.answer_schema.properties.units;
  const made = desk.artifacts(isMap ? "field" : "measurement");
  const take = ({ artifact, value, rows, units, time }) => desk.edit({ artifact, reading: isMap ? {} : { value, rows, units, time } });
  const set = (key) => (value) => desk.edit({ reading: { ...desk.draft.reading, [key]: value } }, { quiet: true });
  const text = (key) => element("input", { value: draft.reading?.[key] ?? "", oninput: ({ target }) => set(key)(target.value) });
  const open = (tool) => button(words(tool), () => ((byId("tool-box").open = true), showToolForm(desk, tool), byId("tool-form").querySelector("select").focus()));
  const unit = element("input", { value: params.units, ariaLabel: "Unit to convert to" });
  return [
    note("Work it out with the tools, then choose the result that bears it out."),
    row(...(isMap ? ["evaluate"] : ["statistics", params.zone && "convert_time", "read_rows"]).filter(Boolean).map(open)),
    labelled("Result", select([["", "…"], ...made.map((one) => [one.artifact, describeArtifact(one)])], draft.artifact, (id) => id && take(made.find(({ artifact }) => artifact === id)))),
    ...(isMap ? [] : [
      draft.artifact && row(unit, toolButton(desk, "Convert", "convert_units", () => ({ measurement: draft.artifact, units: unit.value }), take)),
      draft.reading?.rows?.length ? table(["Station", "Value"], draft.reading.rows.map((line) => line.map(String))) : labelled("Value (empty if unknown)", numberInput(draft.reading?.value, set("value"))),
      labelled("Unit", text("units")),
      labelled("Time (UTC)", text("time")),
    ]),
  ];
}

function cards(desk) {
  const { params: { maker, threats: all }, draft, state } = desk;
  const chance = (place) => state.claims.findLast((claim) => claim.place === place && claim.probability !== null && !claim.action)?.probability;
  const actions = [["wait", "wait"], ...maker.options.map(({ action }) => [action, words(action)])];
  const choice = ({ place }) => Object.assign(select(actions, draft.actions?.[place], (action) => desk.edit({ actions: { ...draft.actions, [place]: action } })), { ariaLabel: `Action at ${place}` });
  const priced = state.log.findLast(({ tool, task }) => tool === "cost_loss" && task === state.position)?.result.cards;
  const adopt = (result) => desk.edit({ actions: Object.fromEntries(result.cards.map(({ place, action }) => [place, action])) });
  const figures = ({ place, action, trigger, expiry, cost, expected_benefit: benefit, residual_risk: risk, escalation }) =>
    element("p", { className: "small" }, element("strong", {}, `${words(place)}: ${words(action)}`), desk.text(`. Pays from ${percent(trigger)}, until ${expiry}. Cost ${Math.round(cost)}, benefit ${Math.round(benefit)}, residual risk ${Math.round(risk)}.${escalation === "none" ? "" : " Needs approval."}`));
  return [
    describeThreat(desk),
    table(["Action", "Cost", "Protects", "Needs"], maker.options.map((one) => [words(one.action), String(one.cost), percent(one.protection), words(one.needs) + (one.resources ? `; uses ${one.resources}` : "")])),
    note(`You may: ${maker.permissions.map(words).join(", ")}.${maker.resources ? ` Resources: ${maker.resources}.` : ""}`),
    table(["Place", "Chance", "Action"], all.map((threat) => [words(threat.place), chance(threat.place) === undefined ? "no claim" : percent(chance(threat.place)), choice(threat)])),
    row(
      maker.exposure && !draft.exposure && button("Buy exposure", () => desk.call("exposure").then((found) => found && desk.edit({ exposure: found.artifact }))),
      toolButton(desk, "Price my cards", "cost_loss", () => ({ actions: draft.actions ?? {}, exposure: draft.exposure }), adopt),
      toolButton(desk, "Least expense", "cost_loss", () => ({ exposure: draft.exposure }), adopt),
    ),
    ...(priced ?? []).map(figures),
  ];
}

function message(desk) {
  const { params: { audience, language }, draft, state } = desk;
  const [shortest, longest] = audience.characters[language];
  const count = element("p", { className: "small", role: "status" });
  const showCount = ({ length }) => Object.assign(count, { textContent: `${length} characters, of ${shortest} to ${longest}`, className: `small ${length > longest ? "urgent" : "muted"}` });
  const editor = element("textarea", { rows: 7, lang: language, maxLength: 6000, value: draft.text ?? "" });
  editor.oninput = () => (desk.edit({ text: editor.value }, { quiet: true }), showCount([...editor.value]));
  showCount([...editor.value]);
  const cite = (id) => (on) => desk.edit({ claims: [...(desk.draft.claims ?? []).filter((other) => other !== id), ...(on ? [id] : [])] }, { quiet: true });
  return [
    labelled(`Message in ${language === "zh" ? "Chinese" : "English"}`, editor),
    count,
    "hideDates" in byId("desk").dataset && note("The date is hidden, so give times in UTC without one."),
    note(state.claims.length ? "The claims at hand. Tick those that you pass on." : "There is no claim to pass on."),
    ...state.claims.map(({ id, statement, risk_level: level }) => checkbox(desk.text(statement).replaceAll("_", " ") + (level ? ` (risk ${level})` : ""), draft.claims?.includes(id) ?? false, cite(id))),
  ];
}

export const EDITORS = { drawing, distribution, threats, reading, cards, message };
