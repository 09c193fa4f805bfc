// T4: a message, beside the claims that it must pass on.
import { element, labelled, note, table } from "../dom.js";

const RULES =
  "Say only what the claims give, with advice that suits the hazard. Name each risk level. Issue no warning or order, and promise no safety. Give times in UTC, with “tomorrow” or the like for a later day.";

export function warning({ params: { audience, language }, draft }) {
  const { length } = [...(draft.text ?? "")];
  return length > audience.characters[language][1]
    ? "It is longer than was asked for, which loses points."
    : "";
}

export function controls(desk) {
  const {
    params: { audience, language },
    draft,
    state: { terms },
  } = desk;
  const [shortest, longest] = audience.characters[language];
  const count = element("p", { role: "status" });
  const editor = element("textarea", { rows: 7, lang: language, maxLength: 6000, value: draft.text ?? "" });
  const showCount = () => {
    const { length } = [...editor.value];
    Object.assign(count, {
      textContent: `${length} characters, of ${shortest} to ${longest}`,
      className: `small ${length > longest ? "urgent" : "muted"}`,
    });
  };
  editor.oninput = () => {
    desk.edit({ text: editor.value }, { quiet: true });
    showCount();
  };
  showCount();
  return [
    table(terms.headings, terms.rows, terms.caption),
    labelled(`Message in ${language === "zh" ? "Chinese" : "English"}`, editor),
    count,
    note(RULES),
  ];
}
