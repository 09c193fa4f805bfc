// The data browser. Its state is the address's query. A new time replaces the scene in place, so the view and loaded frames stay.
import { Tabs } from "./tabs.js";

const form = document.getElementById("clock");
const time = document.getElementById("time");
const error = document.getElementById("clock-error");
const map = document.querySelector("[data-map]")?.wrbMap;
const state = new URLSearchParams(location.search);
let latest = 0;

const searchOf = (query) => `?${query}`.replace(/(-\d\d)\+(\d\d)%3A/, "$1T$2:").replaceAll("%3A", ":");
const remember = () => history.replaceState(null, "", searchOf(state));
const tabs = new Tabs(document.getElementById("tabs"), state, remember);

if (["1", "2", "4"].includes(state.get("panels"))) map?.setPanels(Number(state.get("panels")));

// A link keeps the frame, by its valid time, and the view.
const linkedView = state.get("view")?.split(",").map(Number);
if (linkedView?.length === 3 && linkedView.every(Number.isFinite)) map?.setView({ column: linkedView[0], row: linkedView[1], km: linkedView[2] });
if (map?.times.includes(Date.parse(state.get("shown")))) map.show(map.times.indexOf(Date.parse(state.get("shown"))));

let remembering;
function rememberSoon(name, value) {
  value ? state.set(name, value) : state.delete(name);
  clearTimeout(remembering);
  remembering = setTimeout(remember, 300); // Browsers limit how often the address may change.
}

document.addEventListener("wrb:frame", () => {
  const usual = map.scene.start === "first" ? 0 : map.times.length - 1;
  rememberSoon("shown", map.index !== usual && map.times.length && new Date(map.times[map.index]).toISOString().replace(".000", ""));
});

document.addEventListener("wrb:view", ({ detail: { fitted } }) => {
  const { column, row, km } = map.view;
  rememberSoon("view", !fitted && [column.toFixed(1), row.toFixed(1), km.toPrecision(4)].join());
});

document.addEventListener("wrb:panels", () => {
  if (state.has("panels") || map.panels.length !== map.scene.panels.length) state.set("panels", map.panels.length);
  remember();
});

document.addEventListener("wrb:layers", () => {
  state.delete("panel");
  for (const names of map.scene.panels) state.append("panel", names.join("|"));
  remember();
});

// A time without a zone is UTC here, whatever the browser's own zone.
function typedTime() {
  const text = time.value.trim().replace(/\s*UTC$/i, "").replace(" ", "T");
  return new Date(/T.*(Z|[+-]\d\d:?\d\d)$/i.test(text) || !text.includes("T") ? text : `${text}Z`);
}

form.addEventListener("click", ({ target }) => {
  if (!target.dataset.minutes) return;
  const moved = new Date(typedTime().getTime() + target.dataset.minutes * 60e3);
  if (!isNaN(moved)) time.value = moved.toISOString().slice(0, 19).replace("T", " ");
  form.requestSubmit();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const [query, chosen] = [new URLSearchParams(state), new FormData(form)];
  const rearrange = ["compare", "grid"].some((name) => chosen.has(name) && chosen.get(name) !== (state.get(name) ?? ""));
  for (const [name, value] of chosen) value ? query.set(name, value) : query.delete(name);
  if (rearrange) for (const name of ["panel", "panels"]) query.delete(name);
  const [search, request] = [searchOf(query), ++latest];
  try {
    // With that header, a refusal comes as JSON.
    const response = await fetch(form.dataset.sceneUrl + search, { headers: { "HX-Request": "true" } });
    if (response.headers.has("HX-Refresh")) return location.assign(search); // Signed out meanwhile.
    const answer = await response.json();
    if (request !== latest) return;
    if (!response.ok) throw new Error(answer.detail);
    if (!map !== !answer.scene || document.querySelector("main > .empty")) return location.assign(search);
    for (const name of [...chosen.keys(), ...(rearrange ? ["panel", "panels"] : [])]) state.delete(name);
    for (const [name, value] of chosen) if (value) state.set(name, value);
    if (document.activeElement.matches("#time, #choices *")) map?.find(".map-panels").focus({ preventScroll: true });
    map?.setScene(answer.scene, { rearrange });
    document.getElementById("choices").innerHTML = answer.choices;
    remember();
    tabs.refresh();
    error.hidden = true;
  } catch (failure) {
    Object.assign(error, { textContent: `The page still shows the earlier time: ${failure.message}`, hidden: false });
  }
});
