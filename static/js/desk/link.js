// The line to the server. Requests go one at a time, and one that fails is sent again under the same key.
const RETRY_MS = 1500;
const pause = () => new Promise((resolve) => setTimeout(resolve, RETRY_MS));
export const randomKey = () =>
  [...crypto.getRandomValues(new Uint32Array(4))].map((n) => n.toString(36)).join("");

export class Link {
  revision = 0;
  #queue = Promise.resolve();

  constructor({ url, csrf }, onOffline) {
    Object.assign(this, { url, csrf, onOffline });
  }

  async #fetch(path, options = {}) {
    for (;;) {
      const headers = { "X-CSRFToken": this.csrf, "HX-Request": "true" };
      const response = await fetch(this.url + path, { ...options, headers }).catch(() => null);
      if (response?.headers.has("HX-Refresh")) location.reload(); // Signed out meanwhile.
      const body = response && response.status < 500 && (await response.json().catch(() => null));
      this.onOffline(!body);
      if (body) return body.detail ? { error: body.detail } : body;
      await pause();
    }
  }

  #inTurn(work) {
    this.#queue = this.#queue.then(work);
    return this.#queue;
  }

  state(choices) {
    return this.#inTurn(() => this.#fetch(`state/?${choices}`));
  }

  // `fieldsOf` is read when the request's turn comes. If it gives nothing, nothing is sent.
  act(action, fieldsOf) {
    return this.#inTurn(async () => {
      const fields = fieldsOf();
      if (!fields) return null;
      const body = JSON.stringify({ action, key: randomKey(), revision: this.revision, ...fields });
      const reply = await this.#fetch("act/", { method: "POST", body });
      this.revision = reply.revision ?? this.revision;
      return reply;
    });
  }
}
