// The data browser's clock. A new time replaces the scene in place, so the view and loaded frames stay.
const form = document.getElementById("clock");
const time = document.getElementById("time");
const error = document.getElementById("clock-error");
let latest = 0;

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
  const query = new URLSearchParams(new FormData(form));
  const search = `?${query}`.replace(/(\d)\+(\d\d)%3A/, "$1T$2:").replaceAll("%3A", ":");
  const request = ++latest;
  try {
    // With that header, a refusal comes as JSON.
    const response = await fetch(form.dataset.sceneUrl + search, { headers: { "HX-Request": "true" } });
    if (response.headers.has("HX-Refresh")) return location.assign(search); // Signed out meanwhile.
    const answer = await response.json();
    if (request !== latest) return;
    if (!response.ok) throw new Error(answer.detail);
    const map = document.querySelector("[data-map]")?.wrbMap;
    if (!map || !answer.scene || answer.scene.layers.length !== map.scene.layers.length) return location.assign(search);
    map.setScene(answer.scene);
    document.getElementById("holdings").innerHTML = answer.holdings;
    history.replaceState(null, "", search);
    if (document.activeElement === time) map.find(".map-panels").focus({ preventScroll: true });
    error.hidden = true;
  } catch (failure) {
    Object.assign(error, { textContent: `The map still shows the earlier time: ${failure.message}`, hidden: false });
  }
});
