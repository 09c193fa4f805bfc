// How the map writes times, places and colour scales.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const shown = (value, scale) => String(Number((value * scale.factor).toPrecision(4)));

function clock(time, withDate) {
  const seconds = time.slice(16, 19);
  return `${withDate ? `${time.slice(0, 10)} ` : ""}${time.slice(11, 16)}${seconds === ":00" ? "" : seconds} UTC`;
}

export function describeFrame({ valid_time: valid, available_time: available, note }, hideDates) {
  const otherDay = available?.slice(0, 10) !== valid.slice(0, 10);
  const arrival = available && `available ${clock(available, otherDay && !hideDates)}`;
  return [`valid ${clock(valid, !hideDates)}`, arrival, note].filter(Boolean).join(" · ");
}

// Of observations whose newest frame is overdue by the series' own rhythm. Otherwise nothing.
export function describeAge({ frames, group }, now) {
  if (!now || group !== "Observed fields" || frames.length < 2) return "";
  const times = frames.map((frame) => Date.parse(frame.valid_time) / 6e4);
  const step = (times.at(-1) - times[0]) / (times.length - 1);
  const minutes = Math.round(Date.parse(now) / 6e4 - times.at(-1));
  if (minutes <= Math.max(3 * step, 20)) return "";
  return `stale: the newest is ${minutes < 120 ? `${minutes} min` : `${Math.round(minutes / 60)} h`} old · `;
}

export function describePlace(grid, { column, row }) {
  if (!grid.lonlat) {
    const km = (metres) => `${(metres / 1000).toFixed(1)} km`;
    return `x ${km(grid.x0 + (column - 0.5) * grid.dx)}, y ${km(grid.y0 + (row - 0.5) * grid.dy)} (place unknown)`;
  }
  const last = grid.lonlat.length - 1;
  const [u, v] = [(column / grid.nx) * last, (row / grid.ny) * last];
  const [i, j] = [u, v].map((position) => Math.min(Math.floor(position), last - 1));
  const corners = [grid.lonlat[j][i], grid.lonlat[j][i + 1], grid.lonlat[j + 1][i], grid.lonlat[j + 1][i + 1]];
  if (corners.includes(null)) return "";
  const weights = [(i + 1 - u) * (j + 1 - v), (u - i) * (j + 1 - v), (i + 1 - u) * (v - j), (u - i) * (v - j)];
  const signed = (degrees) => ((degrees + 540) % 360) - 180;
  // As offsets from one corner, which also holds across the date line.
  const [east, north] = [0, 1].map((axis) =>
    signed(corners.reduce((sum, corner, n) => sum + weights[n] * signed(corner[axis] - corners[0][axis]), corners[0][axis])),
  );
  return `${Math.abs(north).toFixed(2)}°${north < 0 ? "S" : "N"} ${Math.abs(east).toFixed(2)}°${east < 0 ? "W" : "E"}`;
}

export function colourBar(scale) {
  const swatch = (colour, textContent) => element("span", { textContent, style: `--swatch: ${colour}` });
  // A first bound far below the rest only says "and all below".
  const [first, second, third] = scale.bounds;
  const floor = second - first > 3 * (third - second) ? first : null;
  const label = (bound) => (scale.bounds.length === 1 && !scale.units ? "event" : bound === floor ? "" : shown(bound, scale));
  return element(
    "div",
    { className: "map-scale" },
    ...scale.bounds.map((bound, n) => swatch(scale.colours[n], label(bound))),
    element("strong", { textContent: scale.units }),
    swatch("rgb(128 136 144 / 28%)", "no data"),
  );
}
