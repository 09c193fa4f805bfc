// The browser keeps a draft until the server has acknowledged it: {draft, stamp, position}.
const keyOf = (url) => `wrb-draft:${url}`;

export const unsentDraft = (url) => JSON.parse(localStorage.getItem(keyOf(url)));
export const keepUnsent = (url, kept) => localStorage.setItem(keyOf(url), JSON.stringify(kept));

// Another tab may have kept a newer one meanwhile, which stays.
export function forgetUnsent(url, stamp) {
  if (unsentDraft(url)?.stamp === stamp) localStorage.removeItem(keyOf(url));
}
