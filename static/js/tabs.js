// The displays below a map (templates/evidence/tabs.html), fetched when they come into view.
// `state` is a URLSearchParams that is sent with each request; `onChange` is called when a choice has changed it.
export class Tabs {
  #latest = 0;
  #inView = false;
  #stale = true;

  constructor(root, state, onChange = () => {}) {
    Object.assign(this, { root, state, onChange });
    root.addEventListener("click", ({ target }) => {
      const button = target.closest("button[name]");
      if (button) this.choose({ [button.name]: button.value });
    });
    root.addEventListener("change", ({ target }) => this.choose({ [target.name]: target.value }));
    document.addEventListener("wrb:station", async ({ detail: { station } }) => {
      await this.choose({ station, tab: state.get("tab") === "plumes" ? "plumes" : "meteogram" });
      root.scrollIntoView({ behavior: "smooth", block: "nearest" });
    });
    const seen = (entries) => {
      this.#inView = entries.at(-1).isIntersecting;
      if (this.#inView && this.#stale) this.#load();
    };
    new IntersectionObserver(seen).observe(root);
  }

  choose(choices) {
    for (const [name, value] of Object.entries(choices)) this.state.set(name, value);
    this.onChange();
    return this.#load();
  }

  // For when the evidence has changed.
  refresh() {
    this.#stale = true;
    if (this.#inView) this.#load();
    else this.root.replaceChildren();
  }

  async #load() {
    const [{ root }, request] = [this, ++this.#latest];
    this.#stale = false;
    root.ariaBusy = true;
    const response = await fetch(`${root.dataset.url}?${this.state}`, { headers: { "HX-Request": "true" } }).catch(() => null);
    const html = response?.ok && (await response.text());
    if (request !== this.#latest) return;
    const focused = root.contains(document.activeElement) && document.activeElement;
    const scrolled = root.querySelector(".reader-list")?.scrollTop;
    if (html) root.innerHTML = html;
    else root.innerHTML = '<p class="notice error" role="alert">This display could not be loaded. <button type="button" class="button small" name="tab" value="">Try again</button></p>';
    root.querySelector(".reader-list")?.scrollTo(0, scrolled ?? 0);
    if (focused) [...root.querySelectorAll("[name]")].find(({ name, value }) => name === focused.name && value === focused.value)?.focus({ preventScroll: true });
    root.ariaBusy = false;
  }
}
