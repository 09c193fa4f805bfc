// A number's link must open the list of fields that it points into.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a.figure");
  const list = link && document.getElementById(link.hash.slice(1))?.closest("details");
  if (list) list.open = true;
});

// Browsers skip autofocus when the address has a fragment, as it has after each answer.
window.addEventListener("load", () => document.querySelector(".asking input[type=text]").focus({ preventScroll: true }));
