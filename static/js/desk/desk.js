// The forecaster's desk: the case's state, its draft with undo, the clocks, and the map.
import { startMaps } from "../map/map.js";
import { Tabs } from "../tabs.js";
import { byId, element, labelled, readable, select, words } from "./dom.js";
import { Drawing } from "./drawing.js";
import { EDITORS, noThreat, undrawn } from "./editors.js";
import { Link } from "./link.js";
import { showShelf } from "./shelf.js";
import { showClaimForm, showLog, showToolForm } from "./tools.js";

const SAVE_AFTER_MS = 300;
const WARN_AT_SECONDS = 60;
const root = byId("desk");

class Desk {
  draft = {};
  choices = new URLSearchParams();
  tools = JSON.parse(byId("tool-list").textContent);
  #past = [];
  #future = [];
  #unsaved = false;
  #saving = null;
  #storageKey = `wrb-draft:${root.dataset.url}`;

  constructor() {
    this.link = new Link(root.dataset, (offline) => this.#showSaveState(offline));
    this.tabs = new Tabs(byId("tabs"), new URLSearchParams());
    this.drawing = new Drawing(this);
    byId("seal").onclick = () => this.#end(`Seal this answer? It cannot be changed afterwards. ${undrawn(this)}`, () => this.link.act("seal"));
    byId("abstain").onclick = () => this.#close("abstain", "Abstain? You earn what climatology would.");
    byId("escalate").onclick = () => this.#close("escalate", "Hand this task on? You earn what climatology would.");
    byId("no-threat").onclick = () => this.edit(noThreat(this), { replace: true });
    byId("verify").onclick = () => this.#verify();
    document.addEventListener("keydown", (event) => this.#onKey(event));
    setInterval(() => this.#tick(), 500);
    this.refresh();
  }

  get params() { return this.state.task.params; }
  text(value) { return readable(value, this.state.task.decision_time, "hideDates" in root.dataset); }
  priceOf(tool) { return this.tools.find(({ name }) => name === tool).price; }

  // The artifacts of some kinds that this episode has made, each once.
  artifacts(...kinds) {
    const made = this.state.log.filter(({ result }) => result.artifact && (!kinds.length || kinds.includes(result.kind)));
    return [...new Map(made.map(({ tool, task, result }) => [result.artifact, { tool, task, ...result }])).values()];
  }

  async refresh({ adopt = false } = {}) {
    const state = await this.link.state(this.choices);
    if (state.closed) return this.#leave();
    const newTask = state.position !== this.state?.position;
    Object.assign(this, { state, endsAt: Date.now() + 1000 * state.seconds_left });
    if (newTask || adopt) this.#adoptDraft();
    const { task, outline, position, left } = state;
    byId("task-name").textContent = `${task.track} ${words(task.contract)}${outline.length > 1 ? ` (${position + 1} of ${outline.length})` : ""}`;
    byId("question").textContent = this.text(task.question);
    byId("case-clock").textContent = this.text(task.decision_time);
    byId("credits").textContent = `${left.cost.toFixed(2)} of ${state.budget.cost}`;
    byId("no-threat").hidden = !noThreat(this);
    this.#tick();
    this.#showMap();
    for (const show of [showShelf, showLog, showClaimForm, showToolForm]) show(this);
    this.showEditor();
  }

  // A draft that never reached the server is taken up again, unless a newer one has.
  #adoptDraft() {
    const { draft, revision } = this.state;
    const kept = JSON.parse(localStorage.getItem(this.#storageKey));
    [this.link.revision, this.#past, this.#future, this.#unsaved, this.draft] = [revision, [], [], false, draft];
    this.drawing.reset();
    byId("shelf").scrollTo(0, 0);
    this.complain("");
    byId("findings").replaceChildren();
    if (kept?.revision === revision) this.#take(kept.draft);
    else if (draft.contours) this.#take(draft); // To hear again what is wrong with it.
    this.#showSaveState(false);
  }

  showEditor() {
    const editor = byId("editor");
    const focused = [...editor.querySelectorAll("button, select, input, textarea")].indexOf(document.activeElement);
    editor.replaceChildren(...EDITORS[this.state.form](this).filter(Boolean));
    editor.querySelectorAll("button, select, input, textarea")[focused]?.focus();
  }

  #showMap() {
    const { scene, grids, comparisons } = this.state;
    const seen = JSON.stringify(scene?.layers ?? null);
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
    const chooser = (name, title, options) => options.length > 1 && labelled(title, select(options, this.choices.get(name), (value) => (this.choices.set(name, value), this.refresh())));
    const choosers = [chooser("base", "Grid", grids.map((name) => [name, name])), chooser("compare", "Compare", [["", "Nothing"], ...Object.entries(comparisons)])];
    byId("map-choices").replaceChildren(...choosers.filter(Boolean));
  }

  complain(text) {
    Object.assign(byId("problem"), { textContent: text && this.text(text[0].toUpperCase() + text.slice(1)), hidden: !text });
  }

  // `quiet` leaves the editor as it is, for a change made by typing in it.
  edit(changes, { replace = false, quiet = false } = {}) {
    this.#past.push(this.draft);
    this.#future = [];
    this.#take(replace ? changes : { ...this.draft, no_threat: false, ...changes });
    if (!quiet) this.showEditor();
  }

  undo() { this.#travel(this.#past, this.#future); }
  redo() { this.#travel(this.#future, this.#past); }

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.draft);
    this.#take(from.pop());
    this.showEditor();
  }

  #take(draft) {
    [this.draft, this.#unsaved] = [draft, true];
    localStorage.setItem(this.#storageKey, JSON.stringify({ draft, revision: this.link.revision }));
    this.#showSaveState(this.offline);
    clearTimeout(this.#saving);
    this.#saving = setTimeout(() => this.save(), SAVE_AFTER_MS);
  }

  async save() {
    clearTimeout(this.#saving);
    if (!this.#unsaved) return;
    const { draft } = this;
    const doubted = new Set(this.state.shelf.filter(({ health }) => health && health !== "healthy").map(({ source }) => source));
    const evidence = this.artifacts("evidence").filter(({ source }) => !doubted.has(source)).map(({ artifact }) => artifact).slice(-50);
    const reply = await this.#heed(await this.link.act("draft", { draft: { ...draft, evidence } }));
    if (!reply) return;
    this.complain(reply.problem);
    this.#unsaved = this.draft !== draft;
    if (this.#unsaved) localStorage.setItem(this.#storageKey, JSON.stringify({ draft: this.draft, revision: this.link.revision }));
    else localStorage.removeItem(this.#storageKey);
    this.#showSaveState(false);
    if (!reply.problem) this.drawing.showPreview();
  }

  // Returns the reply if the request was carried out and the case goes on.
  async #heed(reply) {
    if (reply.closed) return this.#leave();
    if (reply.stale) {
      await this.refresh({ adopt: true });
      return this.complain("This case was changed in another tab. That newer draft is shown here now.");
    }
    return reply.error ? this.complain(reply.error) : reply;
  }

  async call(tool, args = {}) {
    const reply = await this.#heed(await this.link.act("call", { tool, arguments: args }));
    if (reply) await this.refresh();
    return reply?.result;
  }

  async #verify() {
    await this.save();
    const reply = await this.#heed(await this.link.act("verify"));
    if (!reply) return;
    const notices = reply.result.findings.map(({ message, violation }) => element("p", { className: `notice ${violation ? "error" : "warning"}` }, this.text(message)));
    byId("findings").replaceChildren(...(notices.length ? notices : [element("p", { className: "notice success" }, "The verifier finds nothing.")]));
    await this.refresh();
  }

  #close(tool, question) {
    this.#end(question, () => this.link.act("call", { tool, arguments: { reason: byId("reason").value } }), { asksReason: true, required: tool === "escalate" });
  }

  #end(question, send, { asksReason = false, required = false } = {}) {
    const dialog = byId("confirm");
    byId("confirm-text").textContent = question;
    Object.assign(byId("reason"), { required, value: "" }).parentElement.hidden = !asksReason;
    dialog.returnValue = "";
    dialog.onclose = async () => {
      if (!dialog.returnValue) return;
      await this.save();
      if (await this.#heed(await send())) await this.refresh();
    };
    dialog.showModal();
  }

  #leave() {
    localStorage.removeItem(this.#storageKey);
    location.assign(`${root.dataset.url}after/`);
  }

  #showSaveState(offline) {
    this.offline = offline;
    const [textContent, kind] = offline ? ["Offline: kept here, and trying again", "warning"] : this.#unsaved ? ["Saving…", ""] : ["Saved", "ok"];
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
    setTimeout(() => this.refresh(), 500);
  }

  #onKey(event) {
    if (!this.state || event.target.matches("input:not(.map-slider), textarea") || byId("confirm").open) return;
    const key = event.key.toLowerCase();
    if (!(event.ctrlKey || event.metaKey)) return this.drawing.onKey(event);
    if (key === "z" && !event.shiftKey) this.undo();
    else if (key === "y" || key === "z") this.redo();
    else return;
    event.preventDefault();
  }
}

root.wrbDesk = new Desk();
