// One item's form: its keys, its draft and the way to the next item. See docs/experts.md.
import { startMarking } from "./marking.js";

const SAVE_MS = 400;
const RETRY_MS = 3000;
const BEAT_MS = 30_000;
const IDLE_MS = 120_000;

const byId = (id) => document.getElementById(id);
const form = byId("label");
const state = JSON.parse(byId("state").textContent);
const url = form.getAttribute("action");
const fields = [...form.querySelectorAll(".question [name]")];
const questions = [...form.querySelectorAll(".question")];
const paint = startMarking(form);
let [active, timer, theirs, leaving, lastSign] = [0, 0, null, false, Date.now()];
let line = Promise.resolve(); // Requests go one at a time, so that each carries the last one's revision.

const read = () => Object.fromEntries(fields.filter((f) => f.value && (f.type !== "radio" || f.checked)).map((f) => [f.name, f.value]));
const say = (text) => (byId("saved").textContent = text);
const complain = (textContent) => Object.assign(byId("problem"), { textContent, hidden: !textContent });

function write(draft) {
  for (const field of fields) {
    const value = Array.isArray(draft[field.name]) ? JSON.stringify(draft[field.name]) : String(draft[field.name] ?? "");
    if (field.type === "radio") field.checked = field.value === value;
    else field.value = value;
  }
  paint();
}

// The browser keeps what the server has not acknowledged.
const keep = () => localStorage.setItem(url, JSON.stringify({ draft: read(), revision: state.revision }));

async function post(action, draft = {}) {
  const response = await fetch(`${url}${action}/`, {
    method: "POST",
    headers: { "X-CSRFToken": form.querySelector("[name=csrfmiddlewaretoken]").value, "HX-Request": "true" },
    body: JSON.stringify({ draft, revision: state.revision }),
  });
  if (response.status >= 500) throw new Error(response.statusText);
  const body = await response.json().catch(() => null);
  if (response.ok && body) return body;
  if (response.status === 409) [theirs, byId("conflict").hidden] = [body, false];
  else if (response.status === 404) complain("This item is no longer yours. Go back to the queue.");
  else complain(body?.detail ?? "You are signed out. Reload the page; your draft is kept in this browser.");
  return null;
}

function save() {
  line = line.then(async () => {
    if (leaving || theirs) return;
    const draft = read();
    try {
      const reply = await post("draft", draft);
      if (!reply) return say("Not saved");
      state.revision = reply.revision;
      if (JSON.stringify(draft) !== JSON.stringify(read())) return keep();
      localStorage.removeItem(url);
      say("Saved");
    } catch {
      say("Offline: kept in this browser, and trying again");
      clearTimeout(timer);
      timer = setTimeout(save, RETRY_MS);
    }
  });
}

function changed() {
  if (state.sealed) return;
  keep();
  say("Saving…");
  clearTimeout(timer);
  timer = setTimeout(save, SAVE_MS);
}

function finish(action, extra = {}) {
  line = line.then(async () => {
    if (leaving) return;
    complain("");
    try {
      const reply = await post(action, { ...read(), ...extra });
      if (!reply) return;
      leaving = true;
      localStorage.removeItem(url);
      location.assign(reply.next);
    } catch {
      complain("The server cannot be reached. Your answers are kept; try again.");
    }
  });
}

const seal = (extra) => finish(state.sealed ? "amend" : "seal", extra);

function activate(index, { enter = false } = {}) {
  active = Math.max(0, Math.min(questions.length - 1, index));
  questions.forEach((question, n) => question.classList.toggle("active", n === active));
  if (!enter) return;
  const box = questions[active].querySelector("textarea, input:not([type=radio], [type=hidden])");
  if (box) box.focus();
  else document.activeElement.blur();
}

function choose(digit) {
  const radio = questions[active].querySelector(`[type=radio][value="${digit}"]`);
  if (!radio) return false;
  radio.checked = true;
  changed();
  // It stays on the last choice, so that a slip is put right with one key.
  if (questions[active + 1]?.querySelector("[type=radio], [type=number]")) activate(active + 1, { enter: true });
  return true;
}

function take(letter) {
  const answers = state.sides[letter];
  if (!answers) return;
  write({ ...answers, _reason: read()._reason });
  if (answers.cannot_judge) complain(`${letter} could not judge. To agree, give a reason and choose Cannot judge.`);
  changed();
  activate(questions.length - 1, { enter: true });
}

const KEYS = {
  c: () => seal({ cannot_judge: "1" }),
  s: () => state.sealed || finish("skip"),
  f: () => state.sealed || ((byId("flag").hidden = false), byId("flag").firstElementChild.focus()),
  g: () => byId("guidance").toggleAttribute("open"),
  a: () => take("A"),
  b: () => take("B"),
  arrowdown: () => activate(active + 1, { enter: true }),
  arrowup: () => activate(active - 1, { enter: true }),
  enter: () => seal(),
};

function onKey(event) {
  const { target, key } = event;
  const typing = target.matches("textarea, select, input:not([type=radio], [type=range])");
  const held = event.ctrlKey || event.metaKey;
  if (event.isComposing || event.altKey) return;
  if (key === "Escape") return target.blur();
  if (event.repeat && !typing && key !== "ArrowLeft" && key !== "ArrowRight") return; // A held key must not seal item after item.
  if (key === "Enter" && target.name === "_flag") finish("flag", { _flag: target.value });
  else if (key === "Enter" && held) seal();
  else if (typing && target.matches("input:not([type=number])") && /^Arrow(Up|Down)$/.test(key)) KEYS[key.toLowerCase()]();
  else if (typing || held || (event.shiftKey && key.startsWith("Arrow"))) return;
  else if (key === "Enter" && target.matches("button, a, summary, [role=button]")) return;
  else if (/^[1-9]$/.test(key)) {
    if (!choose(key)) return;
  } else if (KEYS[key.toLowerCase()]) KEYS[key.toLowerCase()]();
  else return;
  event.preventDefault();
}

// Holds the next item, and puts its evidence and first picture in the browser's cache.
async function preload() {
  const reply = await post("reserve");
  if (!reply?.evidence) return;
  const page = new DOMParser().parseFromString(await (await fetch(reply.evidence)).text(), "text/html");
  const scene = JSON.parse(page.querySelector("[data-map] script")?.textContent ?? "null");
  const frame = scene?.layers[0]?.frames.at(-1);
  if (frame) await fetch(frame.url);
}

document.addEventListener("keydown", onKey, true); // Before the map's own keys.
for (const name of ["keydown", "pointermove", "wheel"]) document.addEventListener(name, () => (lastSign = Date.now()), { passive: true });
form.addEventListener("input", changed);
form.addEventListener("focusin", ({ target }) => target.closest(".question") && activate(questions.indexOf(target.closest(".question"))));
form.addEventListener("submit", (event) => (event.preventDefault(), seal()));
form.addEventListener("click", ({ target }) => {
  const { side, keep: kept, do: key } = target.closest("button")?.dataset ?? {};
  if (side) take(side);
  if (key) KEYS[key]();
  if (!kept) return;
  if (kept === "theirs") write(theirs.draft);
  [state.revision, theirs, byId("conflict").hidden] = [theirs.revision, null, true];
  changed();
});
addEventListener("online", () => localStorage.getItem(url) && save());
setInterval(() => document.hidden || Date.now() - lastSign > IDLE_MS || post("touch").catch(() => {}), BEAT_MS);

const unsent = state.sealed ? null : JSON.parse(localStorage.getItem(url));
write(unsent?.draft ?? state.draft);
activate(0);
if (unsent) {
  state.revision = unsent.revision;
  changed();
}
if (!state.sealed) line = line.then(() => void preload().catch(() => {}));
form.dataset.ready = "";
