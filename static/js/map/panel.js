// One panel: a Bokeh plot for pan, zoom and lines, over a canvas on which frames are switched.
// A step then redraws one image, and not every county line.
import { drawMarks, marksNear } from "./marks.js";
import { drawPlaces, lightRows, placeNear } from "./places.js";
import { describeAge, describeFrame, element } from "./text.js";

const WINDOW_PIXELS = 256; // Windows snap to this, so that a small pan finds them in the cache.
const MAX_WINDOW_PIXELS = 4096;
const ALWAYS_LISTED = 4;
const STALE_OPACITY = 0.45;

let plotItem;
function loadPlot(url) {
  plotItem ??= fetch(url).then((response) => (response.ok ? response.json() : Promise.reject(new Error(response.statusText))));
  plotItem.catch(() => (plotItem = null));
  return plotItem;
}

export class Panel {
  visible = new Set();
  listed = new Set();
  lag = 0; // In frames behind the map's own.
  #settingRanges = false;
  #linesKey;

  constructor(map) {
    this.map = map;
    this.frame = map.find("template").content.firstElementChild.cloneNode(true);
    this.element = this.find(".map-panel");
    map.find(".map-panels").append(this.frame);
    this.canvas = this.find("canvas");
    this.element.addEventListener("pointermove", (event) => map.point(this.cellAt(event), this));
    this.element.addEventListener("pointermove", (event) => lightRows(placeNear(this, this.pixelOf(this.cellAt(event)), this.#projection())));
    this.element.addEventListener("pointerleave", () => (map.point(null), lightRows(null)));
    this.element.addEventListener("pointerdown", ({ clientX, clientY }) => (this.pressedAt = [clientX, clientY]), true);
    this.element.addEventListener("pointerup", (event) => this.#clicked(event), true);
    this.find(".map-picker").addEventListener("change", ({ target }) => target.value && this.#add(target.value));
    this.ready = this.#embed();
  }

  find(selector) {
    return this.frame.querySelector(selector);
  }

  async #embed() {
    const item = await loadPlot(this.map.element.dataset.plotUrl);
    // A panel can be taken away again before its plot is in.
    const views = await Bokeh.embed.embed_item(structuredClone(item), this.find(".map-plot")).catch((error) => {
      if (!this.removed) throw error;
    });
    if (!views) return;
    [this.plotView] = views.roots;
    if (this.removed) return this.remove();
    this.plot = this.plotView.model;
    this.showView();
    // Both ranges change in one gesture, so they are read once it has set them both.
    const moved = () => this.#settingRanges || queueMicrotask(() => this.#readRanges());
    for (const range of [this.plot.x_range, this.plot.y_range]) range.change.connect(moved);
  }

  remove() {
    this.removed = true;
    this.plotView?.remove();
    this.frame.remove();
  }

  measure() {
    [this.width, this.height] = [this.element.clientWidth || 1, this.element.clientHeight || 1];
  }

  // The visible part of the grid, in cells.
  get box() {
    const { column, row, km } = this.map.view;
    const [across, down] = [(this.width * km) / this.map.grid.cell_km[1], (this.height * km) / this.map.grid.cell_km[0]];
    return { left: column - across / 2, top: row - down / 2, across, down };
  }

  cellAt({ clientX, clientY }) {
    const [{ x, y }, { left, top, across, down }] = [this.element.getBoundingClientRect(), this.box];
    return { column: left + ((clientX - x) / this.width) * across, row: top + ((clientY - y) / this.height) * down };
  }

  pixelOf({ column, row }) {
    const { left, top, across, down } = this.box;
    return [((column - left) / across) * this.width, ((row - top) / down) * this.height];
  }

  #readRanges() {
    const { x_range: x, y_range: y } = this.plot;
    const km = ((x.end - x.start) * this.map.grid.cell_km[1]) / this.width;
    this.map.setView({ column: (x.start + x.end) / 2, row: (y.start + y.end) / 2, km });
  }

  showView() {
    const { km } = this.map.view;
    const length = [5, 2, 1].map((n) => n * 10 ** Math.floor(Math.log10(120 * km))).find((n) => n <= 120 * km);
    Object.assign(this.find(".map-ruler"), { textContent: `${+length.toPrecision(1)} km`, style: `width: ${length / km}px` });
    if (!this.plot) return;
    const { left, top, across, down } = this.box;
    this.#settingRanges = true;
    this.plot.x_range.setv({ start: left, end: left + across });
    this.plot.y_range.setv({ start: top + down, end: top });
    this.#settingRanges = false;
    const lines = this.map.scene.lines.filter((entry) => !entry.within_km || km < entry.within_km);
    // Bokeh is slow to take in county lines, and most restyles leave them as they are.
    const key = JSON.stringify([this.map.grid, this.ground, lines.map(({ name, columns }) => [name, columns.length])]);
    if (key !== this.#linesKey) this.#showLines(lines);
    this.#linesKey = key;
  }

  restyle() {
    const [style, known] = [getComputedStyle(this.element), {}];
    this.colour = (name) => (name.startsWith("--") ? (known[name] ??= style.getPropertyValue(name).trim()) : name);
    this.ground = this.colour("--surface");
    this.showView();
  }

  #showLines(lines) {
    const style = getComputedStyle(this.element);
    const numbers = (values) => Float64Array.from(values, (value) => value ?? NaN);
    this.plot.document.get_model_by_name("lines").data = {
      xs: lines.map((entry) => numbers(entry.columns)),
      ys: lines.map((entry) => numbers(entry.rows)),
      colour: lines.map(({ colour }) => (colour.startsWith("--") ? style.getPropertyValue(colour).trim() : colour)),
      width: lines.map((entry) => entry.width),
      opacity: lines.map((entry) => entry.opacity),
    };
  }

  // The part to ask for once the picture of the whole grid is coarser than the screen.
  get window() {
    const [{ nx, ny, overview_step: coarsest }, { left, top, across, down }] = [this.map.grid, this.box];
    const cellsPerPixel = Math.min(across / this.width, down / this.height) / devicePixelRatio;
    let step = 2 ** Math.max(0, Math.round(Math.log2(cellsPerPixel)));
    while (Math.max(across, down) / step > MAX_WINDOW_PIXELS - 2 * WINDOW_PIXELS) step *= 2;
    if (step >= coarsest) return null;
    const snap = (cell, round, size) => Math.max(0, Math.min(size, round(cell / (WINDOW_PIXELS * step)) * WINDOW_PIXELS * step));
    const window = [snap(top, Math.floor, ny), snap(left, Math.floor, nx), snap(top + down, Math.ceil, ny), snap(left + across, Math.ceil, nx)];
    return window[2] > window[0] && window[3] > window[1] ? [...window, step] : null;
  }

  // Each visible layer with its frame for this panel's time, if it has one.
  get showing() {
    const layers = this.map.scene.layers.filter((layer) => this.visible.has(layer.name));
    return layers.sort((a, b) => a.depth - b.depth).map((layer) => [layer, this.map.frameOf(layer, this.lag)]);
  }

  // A scene with few layers lists them all. In a fuller one, the picker adds to the list.
  buildLegend() {
    const { layers, simulated } = this.map.scene;
    this.find(".map-badge").hidden = !simulated;
    const listed = layers.filter(({ name }) => layers.length <= ALWAYS_LISTED || this.listed.has(name));
    this.captions = new Map();
    const buttons = listed.map(({ name, marks }) => {
      this.captions.set(name, element("span"));
      const button = element("button", { type: "button", className: marks ? "marks" : "", title: "Hide or show this layer" }, element("strong", {}, name), " ", this.captions.get(name));
      button.ariaPressed = this.visible.has(name);
      button.addEventListener("click", () => {
        if (!this.visible.delete(name)) this.visible.add(name);
        button.ariaPressed = this.visible.has(name);
        this.map.layersChosen();
      });
      return button;
    });
    this.find(".map-legend").replaceChildren(...(buttons.length ? buttons : ["No weather is shown"]));
    const rest = layers.filter((layer) => !listed.includes(layer));
    const groups = [...new Set(rest.map(({ group }) => group))].map((label) =>
      element("optgroup", { label }, ...rest.filter(({ group }) => group === label).map(({ name }) => new Option(name, name))),
    );
    this.find(".map-picker").replaceChildren(new Option("Add a layer", ""), ...groups);
    this.find(".map-picker").hidden = !rest.length;
  }

  // A new field hides the others, which it would cover or be confused with. They stay in the legend.
  #add(name) {
    const { layers } = this.map.scene;
    const added = layers.find((layer) => layer.name === name);
    if (!added.marks) for (const layer of layers) if (!layer.marks) this.visible.delete(layer.name);
    this.visible.add(name);
    this.listed.add(name);
    this.buildLegend();
    this.map.layersChosen();
    this.map.find(".map-panels").focus({ preventScroll: true });
  }

  #marksOf(frame) {
    const until = this.map.marksTime(this.lag);
    return (this.map.pictures.get(frame).marks ?? []).filter(({ time }) => !time || Date.parse(time) <= until);
  }

  marksAt(frame, place) {
    return marksNear(this.#marksOf(frame), this.pixelOf(place), this.#projection());
  }

  #projection() {
    const { left, top, across, down } = this.box;
    return ([column, row]) => [((column - left) / across) * this.width, ((row - top) / down) * this.height];
  }

  #clicked(event) {
    const [x, y] = this.pressedAt ?? [];
    if (!(Math.hypot(event.clientX - x, event.clientY - y) < 4) || event.target.closest("button, select")) return;
    const frames = this.showing.filter(([{ marks }, frame]) => marks && frame);
    const station = frames.flatMap(([, frame]) => this.marksAt(frame, this.cellAt(event))).find((mark) => mark.station)?.station;
    if (station) this.element.dispatchEvent(new CustomEvent("wrb:station", { bubbles: true, detail: { station } }));
  }

  draw() {
    const { canvas, map } = this;
    const [width, height] = [this.width, this.height].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d");
    const { left, top, across, down } = this.box;
    context.resetTransform();
    context.clearRect(0, 0, width, height);
    context.save();
    context.scale(width / across, height / down);
    context.translate(-left, -top);
    context.imageSmoothingEnabled = false;
    context.beginPath();
    context.rect(0, 0, map.grid.nx, map.grid.ny);
    context.fillStyle = this.ground;
    // Without a frame there is no ground, which would look like dry weather.
    const fields = this.showing.filter(([{ marks }]) => !marks);
    if (!fields.length || fields.some(([, frame]) => frame && map.pictures.get(frame).image)) context.fill();
    for (const caption of this.captions.values()) caption.textContent = "";
    for (const [layer, frame] of this.showing) {
      const about = frame && (layer.timing === "fixed" ? frame.note : describeFrame(frame, map.scene.hide_dates));
      const age = describeAge(layer, map.scene.now);
      context.globalAlpha = age && !layer.marks ? STALE_OPACITY : 1;
      const state = frame && (layer.marks ? this.#drawMarks(context, frame) : this.#drawFrame(context, frame));
      const caption = this.captions.get(layer.name);
      if (!caption) continue;
      caption.textContent = frame ? age + about + state : "no frame at this time";
      caption.parentElement.title = `${caption.textContent}. Click to hide or show it.`;
      caption.parentElement.classList.toggle("stale", Boolean(age));
    }
    context.restore();
    context.save();
    context.scale(devicePixelRatio, devicePixelRatio);
    drawPlaces(context, this, this.#projection());
    context.restore();
  }

  #drawMarks(context, frame) {
    const { marks, failed } = this.map.pictures.get(frame);
    if (!marks) return failed ? " · could not be loaded" : " · loading";
    context.save();
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    drawMarks(context, this.#marksOf(frame), this.#projection(), this.colour);
    context.restore();
    return "";
  }

  #drawFrame(context, frame) {
    const { pictures, grid } = this.map;
    const detail = this.settledWindow && String(this.settledWindow) === String(this.window) && pictures.get(frame, this.settledWindow);
    const { image, failed } = detail?.image ? detail : pictures.get(frame);
    if (!image) return failed ? " · could not be loaded" : " · loading";
    const [top, left, , , step] = detail?.image ? this.settledWindow : [0, 0, 0, 0, grid.overview_step];
    context.save();
    context.beginPath();
    context.rect(0, 0, grid.nx, grid.ny);
    context.clip();
    context.drawImage(image, left, top, image.width * step, image.height * step);
    context.restore();
    return "";
  }
}
