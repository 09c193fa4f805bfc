// T1's drawing: nested contours over the map, their vertices, and a storm's swath. Rings are in the grid's coordinates.
import { percent } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";
const CLICK_PIXELS = 4;
const CLOSING_PIXELS = 9;
const SWATH_MARGIN_KM = 10;
const PREVIEW = "Your forecast";

function shape(tag, attributes, parent) {
  const made = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return parent.appendChild(made);
}

export class Drawing {
  constructor(desk) {
    this.desk = desk;
    this.overlay = document.createElementNS(SVG, "svg");
    this.overlay.classList.add("drawing");
    this.reset();
    const paint = () => {
      this.#paint();
      requestAnimationFrame(paint);
    };
    paint();
  }

  reset() {
    Object.assign(this, {
      event: 0,
      probability: 0.1,
      tracking: false,
      marks: [],
      motion: null,
      previewing: false,
    });
  }

  get active() {
    return this.desk.state?.form === "drawing" && this.desk.state.drawable && this.desk.map;
  }
  get contours() {
    return this.desk.draft.contours ?? [];
  }
  get points() {
    return this.desk.draft.unclosed?.ring ?? [];
  }
  get panel() {
    return this.desk.map.panels[0];
  }

  colourOf(probability) {
    const { bounds, colours } = this.desk.state.colours;
    return colours[bounds.findLastIndex((bound) => bound <= probability)] ?? "transparent";
  }

  // A contour that is being drawn takes a new chance, and is finished before any other change.
  choose(changes) {
    if (!("probability" in changes)) this.close();
    Object.assign(this, changes);
    if (this.points.length) this.#setPoints("probability" in changes ? this.points : []);
    this.showPreview();
    this.desk.showEditor();
  }

  // The corners so far are part of the draft, so that they outlive a reload and are handed in at a time-out.
  #setPoints(ring) {
    this.desk.edit(
      { unclosed: ring.length ? { event: this.event, probability: this.probability, ring } : null },
      { quiet: true },
    );
  }

  attach() {
    const { unclosed } = this.desk.draft;
    if (unclosed) Object.assign(this, { event: unclosed.event, probability: unclosed.probability });
    if (this.overlay.parentElement !== this.panel.element) {
      this.panel.element.append(this.overlay);
      this.panel.element.addEventListener("pointerup", (event) => this.#clicked(event), true);
    }
    if (this.active) this.showPreview();
    if (this.active) this.setPreviewing(this.previewing);
  }

  setPreviewing(on) {
    this.previewing = on;
    this.desk.map.setPanels(on ? 2 : 1);
  }

  showPreview() {
    const { map, link } = this.desk;
    const frame = this.active && map.scene.layers.find(({ name }) => name === PREVIEW)?.frames[0];
    if (!frame) return;
    frame.url = `${frame.url.split("?")[0]}?event=${this.event}&revision=${link.revision}`;
    map.layersChanged();
  }

  #pointOf({ column, row }) {
    const { x0, y0, dx, dy } = this.desk.map.grid;
    return [x0 + (column - 0.5) * dx, y0 + (row - 0.5) * dy];
  }

  #pixelOf([x, y]) {
    const { x0, y0, dx, dy } = this.desk.map.grid;
    return this.panel.pixelOf({ column: (x - x0) / dx + 0.5, row: (y - y0) / dy + 0.5 });
  }

  #clicked(event) {
    const [x, y] = this.panel.pressedAt ?? [];
    const still = Math.hypot(event.clientX - x, event.clientY - y) < CLICK_PIXELS;
    if (this.active && still && event.button === 0 && !event.target.closest("button, select, .handle"))
      this.#add(this.#pointOf(this.panel.cellAt(event)));
  }

  #add(point) {
    if (this.tracking) return this.#mark(point);
    const [[x, y], [x1, y1]] = [point, this.points[0] ?? [NaN, NaN]].map((one) => this.#pixelOf(one));
    if (this.points.length > 2 && Math.hypot(x - x1, y - y1) < CLOSING_PIXELS) this.close();
    else this.#setPoints([...this.points, point]);
  }

  close() {
    if (this.points.length > 2) this.#keep(this.points);
  }

  #keep(ring) {
    this.desk.edit({
      contours: [...this.contours, { event: this.event, probability: this.probability, ring }],
      unclosed: null,
    });
  }

  #mark(point) {
    const { times, index } = this.desk.map;
    this.marks = [...this.marks.filter(({ time }) => time !== times[index]), { point, time: times[index] }];
    if (this.marks.length === 2) {
      const [a, b] = this.marks.sort((one, other) => one.time - other.time);
      this.motion = {
        ...b,
        velocity: b.point.map((value, axis) => (value - a.point[axis]) / (b.time - a.time)),
      };
      [this.tracking, this.marks] = [false, []];
      this.addSwath();
    }
    this.desk.showEditor();
  }

  // Kilometres to one unit of x and of y.
  get #km() {
    const { dx, dy, cell_km: cell } = this.desk.map.grid;
    return [cell[1] / Math.abs(dx), cell[0] / Math.abs(dy)];
  }

  describeMotion() {
    const [east, north] = this.motion.velocity.map((value, axis) => value * this.#km[axis] * 36e5);
    return `Moving toward ${Math.round((Math.atan2(east, north) * 180) / Math.PI + 360) % 360}° at ${Math.round(Math.hypot(east, north))} km/h.`;
  }

  // The storm's path during the event's window, widened by the event's radius.
  addSwath() {
    const { origin, events } = this.desk.params;
    const { point, time, velocity } = this.motion;
    const { start_minutes: start, end_minutes: end, radius_km: radius } = events[this.event];
    const heading = Math.atan2(velocity[1] * this.#km[1], velocity[0] * this.#km[0]);
    const cap = (minutes, turn) =>
      [-2, -1, 0, 1, 2].map((step) => {
        const angle = heading + turn + step * 0.75;
        const elapsed = Date.parse(origin) + minutes * 6e4 - time;
        return point.map(
          (value, axis) =>
            value +
            velocity[axis] * elapsed +
            ((radius + SWATH_MARGIN_KM) * [Math.cos, Math.sin][axis](angle)) / this.#km[axis],
        );
      });
    this.#keep([...cap(end, 0), ...cap(start, Math.PI)]);
  }

  onKey(event) {
    if (!this.active || event.target.matches("select")) return;
    const action = {
      v: () => this.#add(this.#pointOf(this.desk.map.view)),
      c: () => this.close(),
      Escape: () => {
        this.marks = [];
        if (this.points.length) this.#setPoints([]);
      },
      Backspace: () => this.points.length && this.#setPoints(this.points.slice(0, -1)),
    }[event.key];
    if (action) event.preventDefault();
    action?.();
  }

  #setRing(contour, ring) {
    this.desk.edit({ contours: this.contours.map((one) => (one === contour ? { ...one, ring } : one)) });
  }

  // Dragging the middle of an edge adds a vertex there. A right click on a vertex removes it.
  #grab(event, contour, index, isNew) {
    event.stopPropagation();
    event.preventDefault();
    if (event.button === 2)
      return isNew || contour.ring.length < 4 || this.#setRing(contour, contour.ring.toSpliced(index, 1));
    const move = (moved) => {
      this.dragged = {
        contour,
        ring: contour.ring.toSpliced(index, isNew ? 0 : 1, this.#pointOf(this.panel.cellAt(moved))),
      };
    };
    addEventListener("pointermove", move);
    const drop = () => {
      removeEventListener("pointermove", move);
      if (this.dragged) this.#setRing(contour, this.dragged.ring);
      this.dragged = null;
    };
    addEventListener("pointerup", drop, { once: true });
    this.panel.pressedAt = [];
  }

  #paint() {
    const shown = this.active ? this.contours.filter(({ event }) => event === this.event) : [];
    const signature =
      this.active &&
      JSON.stringify([this.panel.box, this.panel.width, shown, this.points, this.marks, this.dragged]);
    if (signature === this.signature && this.painted === this.desk.draft) return;
    [this.signature, this.painted] = [signature, this.desk.draft];
    this.overlay.replaceChildren();
    if (!this.active) return;
    for (const contour of shown) {
      const pixels = (this.dragged?.contour === contour ? this.dragged.ring : contour.ring).map((point) =>
        this.#pixelOf(point),
      );
      for (const name of ["casing", "contour"])
        shape(
          "polygon",
          { points: pixels.join(" "), class: name, style: `--swatch: ${this.colourOf(contour.probability)}` },
          this.overlay,
        );
      const [x, y] = pixels.reduce((top, pixel) => (pixel[1] < top[1] ? pixel : top));
      shape("text", { x, y: y - 8 }, this.overlay).textContent =
        `${percent(contour.probability)} (${this.contours.indexOf(contour) + 1})`;
      pixels.forEach(([x, y], index) => {
        const [x0, y0] = pixels.at(index - 1);
        for (const [cx, cy, isNew] of [
          [(x + x0) / 2, (y + y0) / 2, true],
          [x, y, false],
        ]) {
          const handle = shape(
            "circle",
            { cx, cy, r: isNew ? 3 : 5, class: `handle ${isNew ? "edge" : "vertex"}` },
            this.overlay,
          );
          handle.onpointerdown = (event) => this.#grab(event, contour, index, isNew);
          handle.oncontextmenu = (event) => event.preventDefault();
        }
      });
    }
    const open = [...this.points, ...this.marks.map(({ point }) => point)].map((point) =>
      this.#pixelOf(point),
    );
    shape("polyline", { points: open.join(" "), class: "open" }, this.overlay);
    for (const [index, [cx, cy]] of open.entries())
      shape("circle", { cx, cy, r: index ? 3 : 6, class: "open" }, this.overlay);
  }
}
