// Plays a scene (benchmark/displays/scene.py) in each [data-map] element, whose `wrbMap` it then is.
// The element fires "wrb:map-ready" once, and "wrb:frame" for each frame shown. See docs/browser.md.
import { onKey } from "./keys.js";
import { describeMarks } from "./marks.js";
import { Panel } from "./panel.js";
import { Pictures } from "./pictures.js";
import { viewOfPlaces } from "./places.js";
import { colourBar, describePlace, element, shown } from "./text.js";

const SPEEDS = [1, 2, 4, 8, 15, 30]; // Frames a second.
const DWELL_MS = 700; // On the last frame, before the loop starts over.
const SETTLE_MS = 120;
const MAX_PIXELS_PER_CELL = 64;

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const gridKey = (grid) => JSON.stringify(grid);

class WeatherMap {
  panels = [];
  index = 0;
  #timer = null;
  #settling = null;
  #drawing = false;
  #fitted = true;

  constructor(root) {
    this.element = root;
    this.pictures = new Pictures(() => this.#drawSoon());
    this.slider = this.find(".map-slider");
    this.speed = this.find(".map-speed");
    this.speed.append(...SPEEDS.map((n) => new Option(`${n} frame${n > 1 ? "s" : ""}/s`, n, false, n === 8)));
    this.slider.addEventListener("input", () => this.#stepTo(this.slider.valueAsNumber));
    root.addEventListener("click", ({ target: { dataset } }) => {
      if (dataset.action) this[dataset.action]();
      if (dataset.panels) this.setPanels(Number(dataset.panels));
    });
    const scene = JSON.parse(this.find("script").textContent);
    this.setScene(scene);
    new ResizeObserver(() => this.#resized()).observe(this.find(".map-panels"));
    Promise.all(this.panels.map((panel) => panel.ready)).then(
      () => {
        root.dataset.ready = "";
        this.#announce("wrb:map-ready");
      },
      (error) => {
        const textContent = `Dragging and boundary lines are off, since the plot did not load (${error.message}). Reload the page.`;
        Object.assign(this.find(".map-error"), { textContent, hidden: false });
      },
    );
  }

  find(selector) {
    return this.element.querySelector(selector);
  }

  // Keeps the view, the panels and what is loaded, if the grid is the same.
  setScene(scene, { rearrange = false } = {}) {
    if (this.scene && gridKey(scene.grid) !== gridKey(this.grid)) this.#fitted = true;
    const names = ({ layers }) => JSON.stringify(layers.map((layer) => layer.name));
    const sameLayers = this.scene && names(this.scene) === names(scene);
    Object.assign(this, { scene, grid: scene.grid });
    this.pictures.forgetFailures();
    if (!sameLayers || rearrange) this.setPanels((!rearrange && this.panels.length) || scene.panels.length);
    this.#resized();
    this.restyle();
    this.layersChanged();
    this.show(scene.start === "first" ? 0 : this.times.length - 1);
  }

  // Panels that the scene does not fill take the other layers, and then show earlier frames.
  setPanels(count) {
    const { layers, panels } = this.scene;
    const overlays = layers.filter(({ name, marks }) => marks && panels[0].includes(name)).map(({ name }) => name);
    const others = layers.filter(({ name, marks }) => !marks && !panels.flat().includes(name));
    const groups = [...panels, ...others.map(({ name }) => [name, ...overlays])];
    while (this.panels.length > count) this.panels.pop().remove();
    while (this.panels.length < count) this.panels.push(new Panel(this));
    this.panels.forEach((panel, n) => {
      panel.visible = new Set(groups[n % groups.length]);
      panel.listed = new Set(panel.visible);
      panel.lag = Math.floor((count - 1) / groups.length) - Math.floor(n / groups.length);
      panel.buildLegend();
    });
    for (const button of this.element.querySelectorAll("[data-panels]")) button.ariaPressed = Number(button.dataset.panels) === count;
    this.#resized();
    this.restyle();
    this.layersChanged();
    this.#announce("wrb:panels");
  }

  // After a person's choice of layers, which a change in the number of panels then keeps.
  layersChosen() {
    this.scene.panels = this.panels.filter((panel) => !panel.lag).map((panel) => [...panel.visible]);
    this.layersChanged();
    this.#announce("wrb:layers");
  }

  // The loop steps through the valid times of the fields on show, or else of the marks.
  layersChanged() {
    const layers = this.scene.layers.filter(({ name }) => this.panels.some((panel) => panel.visible.has(name)));
    // Whoever is on the newest observation stays on the newest, whichever layers come and go.
    const following = this.scene.start === "last" && this.index === this.times?.length - 1 && !layers.some(({ group }) => group === "Forecasts");
    const now = following ? Infinity : (this.times?.[this.index] ?? Infinity);
    const moving = layers.filter(({ timing }) => timing !== "fixed");
    const leading = [moving.filter(({ marks }) => !marks), moving, layers].find((some) => some.length) ?? this.scene.layers;
    const frames = leading.flatMap((layer) => layer.frames);
    this.times = [...new Set(frames.map((frame) => Date.parse(frame.valid_time)))].sort((a, b) => a - b);
    this.slider.max = this.times.length - 1;
    this.element.toggleAttribute("data-still", this.times.length < 2);
    const scales = new Map(layers.filter(({ scale }) => scale).map(({ scale }) => [JSON.stringify(scale), scale]));
    this.find(".map-scales").replaceChildren(...[...scales.values()].map(colourBar));
    this.show(this.times.findLastIndex((time) => time <= now));
    this.#settleSoon();
  }

  // A layer's newest frame that is not later than the time on show.
  frameOf(layer, lag = 0, index = this.index) {
    if (layer.timing === "fixed") return layer.frames.at(-1);
    const time = layer.marks ? this.marksTime(lag, index) : this.times[index - lag];
    const frame = layer.frames.findLast((frame) => Date.parse(frame.valid_time) <= time);
    return layer.timing !== "exact" || Date.parse(frame?.valid_time) === time ? frame : undefined;
  }

  // The last frame carries the newest marks, as a warning or a report is often later than the newest scan.
  marksTime(lag = 0, index = this.index) {
    return index - lag === this.times.length - 1 ? Infinity : this.times[index - lag];
  }

  show(index) {
    this.slider.value = this.index = clamp(index, 0, this.times.length - 1);
    this.slider.ariaValueText = this.find(".map-position").textContent = `${Math.min(this.index + 1, this.times.length)} of ${this.times.length}`;
    this.#draw();
    this.#announce("wrb:frame");
  }

  #announce(name) {
    this.element.dispatchEvent(new CustomEvent(name, { bubbles: true, detail: { map: this, index: this.index } }));
  }

  #stepTo(index) {
    this.play(false);
    this.pictures.forgetFailures();
    this.show(index);
  }

  first() { this.#stepTo(0); }
  last() { this.#stepTo(this.times.length - 1); }
  back() { this.#stepTo((this.index || this.times.length) - 1); }
  forward() { this.#stepTo((this.index + 1) % (this.times.length || 1)); }

  play(on = this.#timer === null) {
    clearTimeout(this.#timer);
    this.#timer = on ? setTimeout(() => this.#advance()) : null;
    this.find(".map-play").textContent = on ? "Pause" : "Loop";
  }

  #advance() {
    if (!this.element.isConnected) return;
    const next = (this.index + 1) % (this.times.length || 1);
    // Waits for a frame that is on its way, since a blank would look like dry weather.
    const loaded = this.#wanted(next).map(([frame]) => this.pictures.get(frame)).every((entry) => entry.image || entry.marks || entry.failed);
    if (loaded) this.show(next);
    const dwell = loaded && next === this.times.length - 1 ? DWELL_MS : 0;
    this.#timer = setTimeout(() => this.#advance(), 1000 / this.speed.value + dwell);
  }

  changeSpeed(change) {
    if (this.#timer === null) this.play(true);
    else this.speed.selectedIndex = clamp(this.speed.selectedIndex + change, 0, SPEEDS.length - 1);
  }

  get #fittingKm() {
    const [{ width, height }, { nx, ny, cell_km: cell }] = [this.panels[0], this.grid];
    return Math.max((nx * cell[1]) / width, (ny * cell[0]) / height);
  }

  // The centre in cells, and the kilometres to a pixel. All panels share it.
  setView({ column, row, km }, fitted = false) {
    const { nx, ny, cell_km: cell } = this.grid;
    const finest = Math.min(Math.min(...cell) / MAX_PIXELS_PER_CELL, this.#fittingKm);
    const allowed = clamp(km, finest, 1.5 * this.#fittingKm);
    // A wheel turned past the limit must not slide the map.
    if (this.view && Math.abs(allowed / km - 1) > 1e-6 && allowed === this.view.km && !fitted) ({ column, row } = this.view);
    this.view = { column: clamp(column, 0, nx), row: clamp(row, 0, ny), km: allowed };
    this.#fitted = fitted;
    this.element.dispatchEvent(new CustomEvent("wrb:view", { bubbles: true, detail: { fitted } }));
    for (const panel of this.panels) panel.showView();
    this.#drawSoon();
    this.#settleSoon();
  }

  fit() { this.setView({ column: this.grid.nx / 2, row: this.grid.ny / 2, km: this.#fittingKm }, true); }
  zoomIn() { this.setView({ ...this.view, km: this.view.km / 2 }); }
  zoomOut() { this.setView({ ...this.view, km: this.view.km * 2 }); }

  pan(right, down) {
    const [{ column, row, km }, { box }] = [this.view, this.panels[0]];
    this.setView({ column: column + (right * box.across) / 5, row: row + (down * box.down) / 5, km });
  }

  // Fractional {column, row} under a pointer event, from the grid's top left corner.
  cellAt(event) {
    return this.panels.find((panel) => event.composedPath().includes(panel.element))?.cellAt(event) ?? null;
  }

  restyle() {
    for (const panel of this.panels) panel.restyle();
    this.#drawSoon();
  }

  #resized() {
    for (const panel of this.panels) panel.measure();
    const around = this.#fitted && viewOfPlaces(this);
    if (around && around.km < 0.8 * this.#fittingKm) this.setView(around, true);
    else if (this.#fitted) this.fit();
    else this.setView(this.view);
  }

  light(name) {
    if (name === this.litPlace) return;
    this.litPlace = name;
    this.#drawSoon();
  }

  #wanted(index) {
    return this.panels
      .flatMap((panel) => panel.showing.map(([layer]) => [this.frameOf(layer, panel.lag, index), !layer.marks && panel.settledWindow]))
      .filter(([frame]) => frame);
  }

  // Finer windows are fetched once the view has come to rest, the nearest frames first.
  #settleSoon() {
    clearTimeout(this.#settling);
    delete this.element.dataset.loaded;
    this.#settling = setTimeout(() => {
      this.#settling = null;
      for (const panel of this.panels) panel.settledWindow = panel.window;
      const nearestFirst = [...this.times.keys()].sort((a, b) => Math.abs(a - this.index) - Math.abs(b - this.index));
      const wanted = nearestFirst.flatMap((index) => this.#wanted(index));
      this.#draw();
      this.pictures.prefetch([...wanted.map(([frame]) => [frame]), ...wanted.filter(([, window]) => window)]);
      this.#drawSoon();
    }, SETTLE_MS);
  }

  #drawSoon() {
    if (this.#drawing) return;
    this.#drawing = true;
    requestAnimationFrame(() => {
      this.#drawing = false;
      this.#draw();
    });
  }

  #draw() {
    for (const panel of this.panels) panel.draw();
    this.#readOut();
    this.element.toggleAttribute("data-loaded", this.pictures.idle && this.#settling === null);
  }

  point(cell, panel = null) {
    const inside = cell && cell.column >= 0 && cell.column < this.grid.nx && cell.row >= 0 && cell.row < this.grid.ny;
    this.pointer = inside ? { ...cell, panel } : null;
    this.#readOut();
  }

  // Without a pointer, the keyboard reads the centre of the view.
  #readOut() {
    const centre = this.find(".map-panels").matches(":focus-visible") && {
      column: Math.min(this.view.column, this.grid.nx - 0.5),
      row: Math.min(this.view.row, this.grid.ny - 0.5),
    };
    const place = this.pointer || centre;
    const values = new Map();
    for (const panel of this.panels) {
      const cursor = panel.find(".map-cursor");
      cursor.hidden = !place || place.panel === panel;
      if (!place) continue;
      [cursor.style.left, cursor.style.top] = panel.pixelOf(place).map((pixels) => `${pixels}px`);
      for (const [{ name, scale, marks }, frame] of panel.showing.filter(([, frame]) => frame)) {
        if (marks) {
          const text = describeMarks(panel.marksAt(frame, place));
          if (text) values.set(`${name} ${text}`, [` · ${name} `, element("strong", {}, text)]);
          continue;
        }
        const value = this.pictures.value(frame, Math.floor(place.row), Math.floor(place.column), this.grid.block_cells);
        const text = value === undefined ? "…" : value === null ? "no data" : `${shown(value, scale)} ${scale.units}`;
        const label = panel.lag ? frame.valid_time.slice(11, 16) + " UTC" : name;
        values.set(`${name} ${frame.valid_time}`, [` · ${label} `, element("strong", {}, text)]);
      }
    }
    const hint = element("span", { className: "muted" }, "Point at the map to read its values");
    this.find(".map-readout").replaceChildren(...(place ? [describePlace(this.grid, place), ...[...values.values()].flat()] : [hint]));
  }
}

const roots = () => document.querySelectorAll("[data-map]");

export function startMaps() {
  for (const root of roots()) root.wrbMap ??= new WeatherMap(root);
}

startMaps();
document.addEventListener("htmx:load", startMaps);
document.addEventListener("htmx:beforeCleanupElement", ({ target }) => target.wrbMap?.panels.forEach((panel) => panel.remove()));
document.addEventListener("keydown", onKey);
for (const name of ["pointerover", "focusin"]) {
  document.addEventListener(name, ({ target }) => roots().forEach((root) => root.wrbMap?.light(target.closest?.("[data-place]")?.dataset.place)));
}
document.addEventListener("wrb:theme", () => roots().forEach((root) => root.wrbMap?.restyle()));
