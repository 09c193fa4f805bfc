// T3: an action for each place, under the terms as the forecaster believes them to stand.
import {
  checkbox,
  element,
  note,
  numberField,
  row,
  select,
  sentence,
  table,
  withEntry,
  words,
} from "../dom.js";

const lossAt = ({ state, draft }, index) =>
  String(
    Math.round(state.details.losses[index] * (draft.amendments?.loss_factors?.[state.rows[index]] ?? 1)),
  );

function amending(desk) {
  const { maker } = desk.params;
  const now = () => desk.draft.amendments ?? {};
  const amended = (changes) => ({ amendments: { ...now(), ...changes } });
  const entry = (label, part, key, usual) =>
    numberField(
      desk,
      label,
      now()[part]?.[key],
      (value) => amended({ [part]: withEntry(now()[part], key, value) }),
      { min: 0, max: 1e5, placeholder: usual },
    );
  const action = ({ action: name, cost, lead_minutes: lead = 0 }) => {
    const withdraw = (on) =>
      desk.edit(
        amended({
          withdrawn: [...(now().withdrawn ?? []).filter((other) => other !== name), ...(on ? [name] : [])],
        }),
      );
    return [
      sentence(words(name)),
      entry(`The cost of ${words(name)}`, "costs", name, cost),
      entry(`The lead time of ${words(name)}`, "lead_minutes", name, lead),
      checkbox("", Boolean(now().withdrawn?.includes(name)), withdraw, {
        ariaLabel: `${sentence(words(name))} is withdrawn`,
      }),
    ];
  };
  const staff = numberField(
    desk,
    "The staff that is left",
    now().resources,
    (value) => amended({ resources: value === null ? null : Math.floor(value) }),
    { min: 0, max: 1000, placeholder: maker.resources },
  );
  const made = element(
    "details",
    { open: Boolean(desk.scratch.amending) },
    element("summary", {}, "Enter what the notices change"),
    table(["Action", "Cost now", "Lead now (min)", "Withdrawn"], maker.options.map(action)),
    table(
      ["Place", "Times the usual at stake"],
      desk.state.rows.map((place) => [place, entry(`The factor at ${place}`, "loss_factors", place, 1)]),
    ),
    maker.resources ? row("Units of staff left", staff) : "",
  );
  made.ontoggle = () => Object.assign(desk.scratch, { amending: made.open });
  return made;
}

export function warning({ state, draft }) {
  const acting = Object.values(draft.actions ?? {}).filter((action) => action !== "wait").length;
  return acting ? `You act at ${acting} of ${state.rows.length} places.` : "You wait everywhere.";
}

export function controls(desk) {
  const {
    params: { maker },
    draft,
    state,
  } = desk;
  const { details, terms } = state;
  const permitted = maker.options.filter(({ needs }) => maker.permissions.includes(needs));
  const actions = [["wait", "Wait"], ...permitted.map(({ action }) => [action, sentence(words(action))])];
  const choice = (place) =>
    select(
      actions,
      draft.actions?.[place],
      (action) => desk.edit({ actions: { ...desk.draft.actions, [place]: action } }),
      { ariaLabel: `Action at ${place}` },
    );
  const losses = state.rows.map((_, index) => element("span", {}, lossAt(desk, index)));
  const amendments = state.protocol > 1 && amending(desk);
  if (amendments)
    amendments.oninput = () =>
      losses.forEach((loss, index) => {
        loss.textContent = lossAt(desk, index);
      });
  const record = desk.artifacts("evidence").findLast(({ variable }) => variable === "claim_record")?.artifact;
  const believed = () => ({
    exposure: desk.draft.exposure,
    ...(state.protocol > 1 && { amendments: desk.draft.amendments, record: desk.draft.record }),
  });
  const adopt = ({ cards }) =>
    desk.edit({ actions: Object.fromEntries(cards.map(({ place, action }) => [place, action])) });
  const layers = desk.unpaid(({ variables }) =>
    variables.some(({ variable }) => ["population", "facilities"].includes(variable)),
  );
  return [
    table(
      ["Place", "Chance", "Loss if hit", "Action"],
      state.rows.map((place, index) => [place, state.givens.Chance[index], losses[index], choice(place)]),
    ),
    table(terms.headings, terms.rows, terms.caption),
    details.lacks_exposure &&
      row(
        note("Losses differ by place, and are not known yet."),
        desk.toolButton(
          "Look them up",
          "exposure",
          () => ({}),
          ({ artifact }) => desk.edit({ exposure: artifact }),
          { extra: layers },
        ),
      ),
    amendments,
    record &&
      checkbox("Correct the chances by their record", Boolean(draft.record), (on) =>
        desk.edit({ record: on ? record : null }),
      ),
    row(
      desk.toolButton(
        "Work out my plan",
        "cost_loss",
        () => ({ ...believed(), actions: desk.draft.actions ?? {} }),
        adopt,
      ),
      desk.toolButton("Find the cheapest plan", "cost_loss", believed, adopt),
    ),
    details.cards.length &&
      table(
        ["Place", "As last worked out"],
        details.cards.map(({ place, text }) => [place, text]),
      ),
  ];
}
