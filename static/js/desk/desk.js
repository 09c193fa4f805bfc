// The forecaster's desk: the case's state, its draft with undo, the clocks, and the map.
import { startMaps } from "../map/map.js";
import { Tabs } from "../tabs.js";
import { button, byId, credits, element, labelled, readable, select, sentence } from "./dom.js";
import { Drawing } from "./drawing.js";
import * as cards from "./editors/cards.js";
import * as drawing from "./editors/contours.js";
import * as distribution from "./editors/distribution.js";
import * as gauges from "./editors/gauges.js";
import * as message from "./editors/message.js";
import * as reading from "./editors/reading.js";
import * as threats from "./editors/threats.js";
import { Link, randomKey } from "./link.js";
import { showDocuments, showShelf } from "./shelf.js";
import { showClaimForm, showLog, showToolForm } from "./tools.js";
import { forgetUnsent, keepUnsent, unsentDraft } from "./unsent.js";

// Each has `controls(desk)`, and may have `warning(desk)` for the question before sealing.
const EDITORS = { cards, distribution, drawing, gauges, message, reading, threats };
const CONTROLS = "button, select, input, textarea, summary";
const SAVE_AFTER_MS = 300;
const WARN_AT_SECONDS = 60;
const root = byId("desk");
const { url } = root.dataset;

class Desk {
  draft = {};
  // What an editor remembers of the open task that is no part of the answer.
  scratch = {};
  choices = new URLSearchParams();
  tools = JSON.parse(byId("tool-list").textContent);
  #past = [];
  #future = [];
  #unsavedStamp = null;
  #saving = null;

  constructor() {
    this.link = new Link(root.dataset, (offline) => this.#showSaveState(offline));
    this.tabs = new Tabs(byId("tabs"), new URLSearchParams());
    this.drawing = new Drawing(this);
    byId("seal").onclick = () => this.#seal();
    byId("abstain").onclick = () => this.#close("abstain", "Abstain? You earn what climatology would.");
    byId("escalate").onclick = () =>
      this.#close("escalate", "Hand this task on? You earn what climatology would.");
    byId("verify").onclick = () => this.#verify();
    byId("verify").textContent = `Check it · ${credits(this.priceOf("ask_verifier"))}`;
    document.addEventListener("keydown", (event) => this.#onKey(event));
    setInterval(() => this.#tick(), 500);
    this.refresh();
  }

  get params() {
    return this.state.task.params;
  }
  text(value) {
    return readable(value, this.state.task.decision_time, "hideDates" in root.dataset);
  }
  priceOf(tool) {
    return this.tools.find(({ name }) => name === tool).price;
  }
  offers(tool) {
    return this.state.tools ? tool in this.state.tools : this.tools.some(({ name }) => name === tool);
  }

  // The artifacts of some kinds that this episode has made, each once.
  artifacts(...kinds) {
    const made = this.state.log.filter(
      ({ result }) => result.artifact && (!kinds.length || kinds.includes(result.kind)),
    );
    const labelled = made.map(({ tool, task, result }) => [
      result.artifact,
      { tool, task, label: this.state.labels[result.artifact], ...result },
    ]);
    return [...new Map(labelled).values()];
  }

  // A button that calls a tool, with its price. `extra` is what the call also buys.
  toolButton(text, tool, args, then, { extra = 0, ...options } = {}) {
    const run = async () => {
      const result = await this.call(tool, args());
      if (result) then(result);
    };
    return button(`${text} · ${credits(this.priceOf(tool) + extra)}`, run, options);
  }

  // What is still to pay for the sources that fit.
  unpaid(fits) {
    return this.state.shelf
      .filter((source) => !source.bought && fits(source))
      .reduce((sum, { price }) => sum + price, 0);
  }

  async refresh({ adopt = false } = {}) {
    const state = await this.link.state(this.choices);
    if (state.closed) return this.#leave();
    const newTask = state.position !== this.state?.position;
    Object.assign(this, { state, endsAt: Date.now() + 1000 * state.seconds_left });
    if (newTask) this.#startTask();
    if (newTask || adopt) this.#adoptDraft(newTask);
    const { task, outline, position, left } = state;
    byId("task-name").textContent =
      `${state.title}${outline.length > 1 ? ` (${position + 1} of ${outline.length})` : ""}`;
    byId("question").textContent = task.question;
    byId("case-clock").textContent = state.now;
    byId("credits").textContent = `${left.cost.toFixed(2)} of ${state.budget.cost}`;
    root.dataset.form = state.form;
    this.#tick();
    for (const show of [showShelf, showDocuments, showLog, showClaimForm, showToolForm]) show(this);
    this.#showMap();
    this.showEditor();
  }

  #startTask() {
    [this.#past, this.#future, this.scratch] = [[], [], {}];
    this.drawing.reset();
    this.choices.delete("base");
    this.#tell("");
    byId("findings").replaceChildren();
    for (const column of root.querySelectorAll(".desk > section, .answer-scroll")) column.scrollTo(0, 0);
  }

  // Where this browser and the server hold different drafts, one is shown and Undo gives the other.
  #adoptDraft(newTask) {
    const { draft, revision, stamp, position, problem } = this.state;
    forgetUnsent(url, stamp);
    const kept = unsentDraft(url);
    if (!newTask) this.#past.push(this.draft);
    [this.link.revision, this.#unsavedStamp, this.draft] = [revision, null, draft];
    this.complain(problem);
    forgetUnsent(url, kept?.stamp);
    if (kept && kept.position !== position)
      this.#tell(
        "The last task was sealed elsewhere. Changes to it that this browser had not sent were not handed in.",
      );
    else if (!newTask)
      this.#tell(
        "This case was changed in another tab, and that draft is shown now. Ctrl+Z brings yours back.",
      );
    else if (kept) {
      this.#past.push(draft);
      this.#take(kept.draft);
      this.#tell("Work that had not reached the server is back. Ctrl+Z gives the draft that was last saved.");
    }
    this.#showSaveState(false);
  }

  showEditor() {
    const editor = byId("editor");
    const focused = [...editor.querySelectorAll(CONTROLS)].indexOf(document.activeElement);
    editor.replaceChildren(...EDITORS[this.state.form].controls(this).filter(Boolean));
    editor.querySelectorAll(CONTROLS)[focused]?.focus({ preventScroll: true });
  }

  #showMap() {
    const { scene, grids, comparisons, shelf } = this.state;
    const seen = JSON.stringify([scene?.layers, scene?.places, shelf.map((source) => source.bought)]);
    if (seen === this.shownLayers) return;
    this.shownLayers = seen;
    this.tabs.refresh();
    byId("map-holder").hidden = !scene && Boolean(this.map);
    if (!scene) return;
    if (this.map) this.map.setScene(scene, { rearrange: true });
    else {
      byId("map-holder").replaceChildren(byId("map-template").content.cloneNode(true));
      byId("map-holder").querySelector("script").textContent = JSON.stringify(scene);
      startMaps();
      this.map = byId("map-holder").querySelector("[data-map]").wrbMap;
    }
    this.drawing.attach();
    const choose = (name) => (value) => {
      this.choices.set(name, value);
      this.refresh();
    };
    const chooser = (name, title, options) =>
      options.length > 1 && labelled(title, select(options, this.choices.get(name), choose(name)));
    const choosers = [
      chooser(
        "base",
        "Grid",
        grids.map((name) => [name, name]),
      ),
      chooser("compare", "Compare", [["", "Nothing"], ...Object.entries(comparisons)]),
    ];
    byId("map-choices").replaceChildren(...choosers.filter(Boolean));
  }

  complain(text) {
    this.problem = text;
    Object.assign(byId("problem"), { textContent: text ? sentence(this.text(text)) : "", hidden: !text });
  }

  #tell(textContent) {
    Object.assign(byId("news"), { textContent, hidden: !textContent });
  }

  // `quiet` leaves the editor as it is, for a change made by typing in it.
  edit(changes, { replace = false, quiet = false } = {}) {
    this.#past.push(this.draft);
    this.#future = [];
    this.#take(replace ? changes : { ...this.draft, no_threat: false, ...changes });
    if (!quiet) this.showEditor();
  }

  undo() {
    this.#travel(this.#past, this.#future);
  }
  redo() {
    this.#travel(this.#future, this.#past);
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.draft);
    this.#take(from.pop());
    this.showEditor();
  }

  #take(draft) {
    [this.draft, this.#unsavedStamp] = [draft, randomKey()];
    keepUnsent(url, { draft, stamp: this.#unsavedStamp, position: this.state.position });
    this.#showSaveState(this.offline);
    // Not put off by further changes, or steady typing would never be saved.
    this.#saving ??= setTimeout(() => this.save(), SAVE_AFTER_MS);
  }

  // Whether the case goes on with this draft.
  async save() {
    clearTimeout(this.#saving);
    this.#saving = null;
    let stamp;
    // Read when its turn comes, so that a wait offline ends with the newest draft.
    const fields = () => {
      stamp = this.#unsavedStamp;
      return stamp && { stamp, draft: { ...this.draft, evidence: this.#trustedEvidence() } };
    };
    const sent = await this.link.act("draft", fields);
    if (!sent) return true;
    const reply = await this.#heed(sent);
    if (!reply) return false;
    forgetUnsent(url, stamp);
    if (stamp === this.#unsavedStamp) this.#unsavedStamp = null;
    this.complain(reply.problem);
    this.#showSaveState(false);
    this.drawing.showPreview();
    return true;
  }

  #trustedEvidence() {
    const doubted = this.state.shelf
      .filter(({ health }) => health && health !== "healthy")
      .map(({ source }) => source);
    return this.artifacts("evidence")
      .filter(({ source }) => !doubted.includes(source))
      .map(({ artifact }) => artifact)
      .slice(-50);
  }

  // Returns the reply if the request was carried out and the case goes on.
  async #heed(reply) {
    if (reply.closed) return this.#leave();
    if (reply.stale) return this.refresh({ adopt: true });
    return reply.error ? this.complain(reply.error) : reply;
  }

  // A refused request may still have bought something, so the state is read again either way.
  async ask(action, fields = {}) {
    Object.assign(byId("save-state"), { textContent: "Working…", className: "badge" });
    const sent = await this.link.act(action, () => fields);
    const reply = await this.#heed(sent);
    if (reply) this.complain("");
    if (reply || sent.error) await this.refresh();
    return reply?.result;
  }

  call(tool, args = {}) {
    return this.ask("call", { tool, arguments: args });
  }

  async #verify() {
    const verdict = (await this.save()) && (await this.ask("verify"));
    if (!verdict) return;
    const notices = verdict.findings.map(({ message, violation }) =>
      element("p", { className: `notice ${violation ? "error" : "warning"}` }, sentence(message)),
    );
    byId("findings").replaceChildren(
      ...(notices.length
        ? notices
        : [element("p", { className: "notice success" }, "The verifier finds nothing.")]),
    );
  }

  #seal() {
    const warning = EDITORS[this.state.form].warning?.(this) ?? "";
    this.#confirm(`Seal this answer? It cannot be changed afterwards. ${warning}`, () => this.ask("seal"));
  }

  #close(tool, question) {
    this.#confirm(question, () => this.call(tool, { reason: byId("reason").value }), {
      asksReason: true,
      required: tool === "escalate",
    });
  }

  #confirm(question, send, { asksReason = false, required = false } = {}) {
    const dialog = byId("confirm");
    byId("confirm-text").textContent = question;
    Object.assign(byId("reason"), { required, value: "" }).parentElement.hidden = !asksReason;
    dialog.returnValue = "";
    dialog.onclose = async () => {
      if (dialog.returnValue && (await this.save())) await send();
    };
    dialog.showModal();
  }

  // What is unsent stays in the browser, for the next page to tell of.
  #leave() {
    location.assign(`${url}after/`);
  }

  #showSaveState(offline) {
    this.offline = offline;
    let [textContent, kind] = this.problem ? ["Saved, with a problem", "warning"] : ["Saved", "ok"];
    if (this.#unsavedStamp) [textContent, kind] = ["Saving…", ""];
    if (offline) [textContent, kind] = ["Offline: kept here, and trying again", "warning"];
    Object.assign(byId("save-state"), { textContent, className: `badge ${kind}` });
  }

  // The server keeps the time. This only counts down, and asks it again at the end.
  #tick() {
    if (!this.endsAt) return;
    const seconds = Math.max(0, Math.ceil((this.endsAt - Date.now()) / 1000));
    byId("time-left").textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    byId("time-left").classList.toggle("urgent", seconds <= WARN_AT_SECONDS);
    if (seconds) return;
    this.endsAt = null;
    this.#tell("Time is up. What had reached the server is handed in.");
    setTimeout(() => this.refresh(), 500);
  }

  #onKey(event) {
    if (
      !this.state ||
      event.target.matches("input:not(.map-slider, [type=checkbox]), textarea") ||
      byId("confirm").open
    )
      return;
    const key = event.key.toLowerCase();
    if (!(event.ctrlKey || event.metaKey)) return this.drawing.onKey(event);
    if (key === "z" && !event.shiftKey) this.undo();
    else if (key === "y" || key === "z") this.redo();
    else return;
    event.preventDefault();
  }
}

root.wrbDesk = new Desk();
