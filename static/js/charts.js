// Draws each [data-chart] (templates/site/chart.html) when it comes into view, in the theme's colours.
const bokehUrl = document.querySelector("script[data-bokeh]").dataset.bokeh;
const views = new Map();
const watched = new WeakSet();
let loading;

// A page with a map asks for Bokeh itself, and a second copy would break the plots of the first.
function loadBokeh() {
  loading ??=
    globalThis.Bokeh ||
    new Promise((onload, onerror) => {
      const asked = document.querySelector(`script[src="${bokehUrl}"]`);
      const script = Object.assign(asked ?? document.createElement("script"), { onload, onerror });
      if (!asked) document.head.append(Object.assign(script, { src: bokehUrl }));
    });
  return loading;
}

async function embed(holder) {
  const { item, colours } = JSON.parse(holder.querySelector("script").textContent);
  const style = getComputedStyle(holder);
  const themed = new Map(
    Object.entries(colours).map(([token, light]) => [light, style.getPropertyValue(`--${token}`).trim()]),
  );
  const recoloured = JSON.parse(JSON.stringify(item), (_, value) => themed.get(value) ?? value);
  holder.ariaBusy = true;
  await loadBokeh();
  const [view] = (await Bokeh.embed.embed_item(recoloured, holder)).roots;
  views.get(holder)?.remove();
  views.set(holder, view);
  holder.ondblclick = () => view.reset();
  holder.ariaBusy = false;
}

// A chart can be taken off the page before it is drawn.
const draw = (holder) =>
  embed(holder).catch((error) => {
    if (holder.isConnected) throw error;
  });

const inView = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter(({ isIntersecting }) => isIntersecting)) {
    inView.unobserve(target);
    draw(target);
  }
});

function watch() {
  for (const [holder, view] of views) if (!holder.isConnected && views.delete(holder)) view.remove();
  for (const holder of document.querySelectorAll("[data-chart]")) {
    if (!watched.has(holder)) inView.observe(holder);
    watched.add(holder);
  }
}

watch();
new MutationObserver(watch).observe(document.body, { childList: true, subtree: true });
document.addEventListener("wrb:theme", () => [...views.keys()].forEach(draw));
