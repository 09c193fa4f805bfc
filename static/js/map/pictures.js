// Fetches and keeps frames: the whole grid, windows of it at finer steps, and blocks of exact values.
const PARALLEL = 3; // Leaves connections free for the frame that is wanted now.
const PIXEL_BUDGET = 160e6;
const MAX_BLOCKS = 500;
const MAX_MARK_FRAMES = 500;

const withQuery = (url, query) => (query ? `${url}${url.includes("?") ? "&" : "?"}${query}` : url);

export class Pictures {
  #pictures = new Map();
  #blocks = new Map();
  #queue = [];
  #running = 0;
  #pixels = 0;

  constructor(onChange) {
    this.onChange = onChange;
  }

  // {image or marks, failed}, none of which is set while it loads. `window` is [top, left, bottom, right, step].
  get(frame, window = null) {
    const query = window ? `window=${window}` : "";
    const key = `${frame.key || frame.url} ${query}`;
    const entry = this.#pictures.get(key) ?? this.#load(withQuery(frame.url, query));
    this.#pictures.delete(key); // A Map keeps its order, so the least recently used comes first.
    this.#pictures.set(key, entry);
    return entry;
  }

  // Replaces the list of [frame, window] pairs to load in the background.
  prefetch(wanted) {
    this.#dropOldMarks();
    this.#queue = wanted;
    this.#next();
  }

  get idle() {
    return !this.#running && !this.#queue.length;
  }

  forgetFailures() {
    for (const [key, entry] of this.#pictures) if (entry.failed) this.#pictures.delete(key);
    for (const [key, entry] of this.#blocks) if (entry.failed) this.#blocks.delete(key);
  }

  // A number, null where there is no data, or undefined until it is known.
  value(frame, row, column, size) {
    const query = `values=${row - (row % size)},${column - (column % size)}`;
    const key = `${frame.key || frame.url} ${query}`;
    if (!this.#blocks.has(key)) {
      const entry = {};
      this.#blocks.set(key, entry);
      if (this.#blocks.size > MAX_BLOCKS) this.#blocks.delete(this.#blocks.keys().next().value);
      fetch(withQuery(frame.url, query))
        .then((response) => (response.ok ? response.json() : Promise.reject()))
        .then((rows) => (entry.rows = rows), () => (entry.failed = true))
        .then(this.onChange);
    }
    return this.#blocks.get(key).rows?.[row % size][column % size];
  }

  #dropOldMarks() {
    const marks = [...this.#pictures].filter(([, entry]) => entry.marks);
    for (const [key] of marks.slice(0, -MAX_MARK_FRAMES)) this.#pictures.delete(key);
  }

  #next() {
    while (this.#running < PARALLEL && this.#queue.length) this.get(...this.#queue.shift());
  }

  #load(url) {
    const entry = {};
    this.#running++;
    fetch(url)
      .then((response) => (response.ok ? response.blob() : Promise.reject()))
      .then(async (blob) => {
        if (blob.type.includes("json")) entry.marks = JSON.parse(await blob.text()).marks;
        else this.#keep(entry, await createImageBitmap(blob));
      })
      .catch(() => (entry.failed = true))
      .then(() => {
        this.#running--;
        this.#next();
        this.onChange();
      });
    return entry;
  }

  #keep(entry, image) {
    entry.image = image;
    this.#pixels += image.width * image.height;
    for (const [key, old] of this.#pictures) {
      if (this.#pixels <= PIXEL_BUDGET) break;
      if (!old.image || old === entry) continue;
      this.#pixels -= old.image.width * old.image.height;
      old.image.close();
      this.#pictures.delete(key);
    }
  }
}
