// What every page has: the theme, visible errors of htmx requests, and three data attributes.
//   data-confirm="Question?" on a form   data-copy="#id" on a button   data-autosubmit on a control
// A change of theme fires "wrb:theme" on the document, for plots that must redraw.
(() => {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");

  function chosenTheme() {
    try {
      return localStorage.getItem("wrb-theme");
    } catch {
      return null; // Storage is switched off.
    }
  }

  function applyTheme(theme = chosenTheme() || (system.matches ? "dark" : "light")) {
    root.dataset.theme = theme;
    document.querySelector("[data-theme-toggle]")?.setAttribute("aria-pressed", theme === "dark");
    document.dispatchEvent(new CustomEvent("wrb:theme", { detail: theme }));
  }

  function showError(text) {
    const notice = Object.assign(document.createElement("p"), { className: "notice error", textContent: text });
    notice.dataset.transient = "";
    document.getElementById("messages").replaceChildren(notice);
  }

  applyTheme();
  system.addEventListener("change", () => applyTheme());
  document.addEventListener("DOMContentLoaded", () => applyTheme());

  document.addEventListener("click", async ({ target }) => {
    if (target.closest?.("[data-theme-toggle]")) {
      const theme = root.dataset.theme === "dark" ? "light" : "dark";
      applyTheme(theme);
      try {
        localStorage.setItem("wrb-theme", theme);
      } catch {
        // The choice then lasts for this page only.
      }
    }
    const copy = target.closest?.("[data-copy]");
    if (copy) {
      const source = document.querySelector(copy.dataset.copy);
      getSelection().selectAllChildren(source);
      await navigator.clipboard?.writeText(source.textContent).then(() => (copy.textContent = "Copied"), () => {});
    }
  });
  document.addEventListener("click", ({ target }) => {
    for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
  });
  document.addEventListener("keydown", ({ key }) => {
    const menu = key === "Escape" && document.querySelector(".menu[open]");
    if (menu) {
      menu.open = false;
      menu.querySelector("summary").focus();
    }
  });
  document.addEventListener("submit", (event) => {
    const question = event.target.dataset.confirm;
    if (question && !confirm(question)) event.preventDefault();
  });
  document.addEventListener("change", ({ target }) => {
    if (target.matches?.("[data-autosubmit]")) target.form.requestSubmit();
  });

  document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
    const json = xhr.getResponseHeader("Content-Type")?.includes("json");
    showError((json && JSON.parse(xhr.responseText).detail) || `The server answered ${xhr.status}.`);
  });
  const UNREACHABLE = "The server cannot be reached.";
  document.addEventListener("htmx:sendError", () => showError(UNREACHABLE));
  document.addEventListener("htmx:afterOnLoad", () => {
    const notice = document.querySelector("#messages [data-transient]");
    if (notice?.textContent === UNREACHABLE) notice.remove();
  });
})();
