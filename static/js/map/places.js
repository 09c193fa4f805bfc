// Names on the map: the task's places with their circles, and the towns and counties around them.
// An element with data-place="NAME" lights that place up, and the place lights the element up.
const COUNTY_NAMES_WITHIN_KM = 0.55; // To a pixel.
const REACH = 14;

const names = (text, place) => text === place.name || Boolean(text?.startsWith(`${place.name}, `));

function write(context, text, [x, y], font, fillStyle, strokeStyle) {
  Object.assign(context, {
    font: `${font} system-ui, sans-serif`,
    fillStyle,
    strokeStyle,
    lineWidth: 3,
    lineJoin: "round",
    textAlign: "center",
    textBaseline: "middle",
  });
  context.strokeText(text, x, y);
  context.fillText(text, x, y);
}

// Returns a function that claims room for a label, and says whether it was free.
function roomKeeper() {
  const taken = [];
  return (text, [x, y], margin = 0) => {
    const half = 3.6 * text.length + margin;
    const free = !taken.some(
      ([u, v, other]) => Math.abs(u - x) < half + other && Math.abs(v - y) < 14 + margin,
    );
    if (free) taken.push([x, y, half]);
    return free;
  };
}

function circle(context, [x, y], radius, strokeStyle, lineWidth) {
  Object.assign(context, { strokeStyle, lineWidth }).beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.stroke();
}

export function drawPlaces(context, { map, colour, width, height }, project) {
  const { places = [], names: { towns = [], counties = [] } = {} } = map.scene;
  const [ground, claim] = [colour("--surface"), roomKeeper()];
  const inView = ([x, y]) => x > 0 && y > 6 && x < width && y < height - 6;
  const labels = places.map((place) => {
    const [lit, [x, y], radius] = [
      names(map.litPlace, place),
      project(place.at),
      Math.max(place.radius_km / map.view.km, 6),
    ];
    const ink = colour(lit ? "--danger" : "--text");
    for (const size of [radius, 1]) {
      circle(context, [x, y], size, ground, lit ? 6 : 4);
      circle(context, [x, y], size, ink, lit ? 3 : 1.6);
    }
    // In another place's circle, a name would be taken for that one's.
    const clear = ([u, v]) =>
      places.every((other) => Math.hypot(u - project(other.at)[0], v - project(other.at)[1]) > radius);
    const outside = [
      [x, y - radius - 9],
      [x, y + radius + 10],
    ];
    const spots = [...outside.filter(clear), [x, y - 10], [x, y + 12]];
    return [
      place.name,
      spots.find((spot) => inView(spot) && claim(place.name, spot)) ?? spots[0],
      "700 12px",
      ink,
      ground,
    ];
  });
  for (const [name, ...at] of towns) {
    const [x, y] = project(at);
    if (!inView([x, y]) || !claim(name, [x, y - 8], 26)) continue;
    circle(context, [x, y], 1, colour("--muted"), 2.5);
    write(context, name, [x, y - 8], "11px", colour("--muted"), ground);
  }
  for (const [name, ...at] of map.view.km < COUNTY_NAMES_WITHIN_KM ? counties : []) {
    if (inView(project(at)) && claim(name, project(at), 4))
      write(context, name.toUpperCase(), project(at), "9px", colour("--muted"), ground);
  }
  for (const label of labels) write(context, ...label);
}

export function placeNear({ map }, [x, y], project) {
  const distance = (place) => Math.hypot(project(place.at)[0] - x, project(place.at)[1] - y);
  const near = (map.scene.places ?? []).filter(
    (place) => distance(place) < Math.max(REACH, place.radius_km / map.view.km),
  );
  return near.sort((a, b) => distance(a) - distance(b))[0];
}

export function lightRows(place) {
  for (const row of document.querySelectorAll("[data-place]"))
    row.classList.toggle("selected", Boolean(place) && names(row.dataset.place, place));
}

// The view that holds every place with room for the weather around them, or null if there are none.
export function viewOfPlaces({ scene: { places = [] }, grid, panels: [{ width, height }] }) {
  if (!places.length) return null;
  const [columns, rows] = [0, 1].map((axis) => places.map(({ at }) => at[axis]));
  const middle = (cells) => (Math.min(...cells) + Math.max(...cells)) / 2;
  const marginKm = places.some((place) => place.radius_km) ? 130 : 15; // Storms come from afar.
  const span = (cells, cellKm) => (Math.max(...cells) - Math.min(...cells)) * cellKm + 2 * marginKm;
  return {
    column: middle(columns),
    row: middle(rows),
    km: Math.max(span(columns, grid.cell_km[1]) / width, span(rows, grid.cell_km[0]) / height),
  };
}
