// Draws marks (benchmark/displays/marks.py) in pixels, and finds those under the pointer.
const REACH = 11;
const FONT = "600 11px system-ui, sans-serif";
const LABEL_ROOM = [46, 30]; // A label nearer than this to an earlier one is left off until the map is zoomed.
const CORNERS = { nw: [-6, -7, "right", "--danger"], sw: [-6, 8, "right", "--ok"], ne: [6, -7, "left", "--text"], se: [6, 8, "left", "--accent"] };

function outline(mark, project) {
  const path = new Path2D();
  for (const points of mark.paths) {
    points.forEach((point, n) => path[n ? "lineTo" : "moveTo"](...project(point)));
    if (mark.shape === "area") path.closePath();
  }
  return path;
}

// A halo of the ground's colour keeps a line or a label legible over any field.
function stroke(context, path, colour, width, halo) {
  for (const [strokeStyle, lineWidth] of [[halo, width + 2], [colour, width]]) Object.assign(context, { strokeStyle, lineWidth }).stroke(path);
}

function label(context, text, x, y, textAlign, fillStyle, strokeStyle) {
  Object.assign(context, { textAlign, fillStyle, strokeStyle, lineWidth: 3 });
  context.strokeText(text, x, y);
  context.fillText(text, x, y);
}

function barb(context, x, y, [direction, knots], colour) {
  let fives = Math.round(knots / 5);
  let [steps, along] = [fives ? "M0 -3V-26" : "M6 0A6 6 0 1 0 -6 0A6 6 0 1 0 6 0", fives === 1 ? -22 : -26];
  for (const [size, shape, room] of [[10, "l9 2l-9 4z", 7], [2, "l9 -3", 4], [1, "l5 -1.5", 4]]) {
    for (; fives >= size; fives -= size, along += room) steps += `M0 ${along}${shape}`;
  }
  const path = new Path2D();
  path.addPath(new Path2D(steps), new DOMMatrix().translate(x, y).rotate(direction));
  stroke(context, path, colour("--text"), 1.2, colour("--surface"));
  if (knots >= 47.5) Object.assign(context, { fillStyle: colour("--text") }).fill(path);
}

function disc(context, x, y, radius, fillStyle, strokeStyle) {
  Object.assign(context, { fillStyle, strokeStyle, lineWidth: 1.2 }).beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
  context.stroke();
}

export function drawMarks(context, marks, project, colour) {
  Object.assign(context, { font: FONT, textBaseline: "middle", lineJoin: "round" });
  const [ground, ink, labelled, labels, flashes] = [colour("--surface"), colour("--text"), [], [], new Path2D()];
  const hasRoom = (x, y) => !labelled.some(([u, v]) => Math.abs(u - x) < LABEL_ROOM[0] && Math.abs(v - y) < LABEL_ROOM[1]) && labelled.push([x, y]);
  for (const mark of marks) {
    if (mark.fill) {
      Object.assign(context, { fillStyle: mark.fill, globalAlpha: 0.7 }).fill(outline(mark, project), "evenodd");
      context.globalAlpha = 1;
    } else if (mark.paths) stroke(context, outline(mark, project), colour(mark.colour), mark.width, mark.shape === "area" ? "#111" : ground);
    if (!mark.at) continue;
    const [x, y] = project(mark.at);
    if (x < -40 || y < -40 || x > context.canvas.width + 40 || y > context.canvas.height + 40) continue;
    if (mark.shape === "flash") flashes.addPath(new Path2D(`M${x - 2.5} ${y}h5M${x} ${y - 2.5}v5`));
    else if (mark.shape === "square") Object.assign(context, { fillStyle: colour(mark.colour) }).fillRect(x - 3, y - 3, 6, 6);
    else if (mark.shape === "letter") {
      disc(context, x, y, 7, mark.colour, "#fff");
      label(context, mark.text, x, y + 0.5, "center", "#fff", mark.colour);
    } else {
      if (hasRoom(x, y)) {
        if (mark.wind) barb(context, x, y, mark.wind, colour);
        for (const [corner, text] of Object.entries(mark.labels ?? { ne: mark.text })) {
          const [right, down, align, tone] = CORNERS[corner];
          labels.push([text, x + right, y + down, align, colour(tone), ground]);
        }
      }
      disc(context, x, y, 2.8, ink, ground);
    }
  }
  for (const placed of labels) label(context, ...placed); // Last, or other stations' dots would cover them.
  stroke(context, flashes, ink, 1, ground);
}

const tester = document.createElement("canvas").getContext("2d");

// The areas and lines at a pixel, all flashes near it, or else the nearest point.
export function marksNear(marks, [x, y], project) {
  const distance = (mark) => Math.hypot(...project(mark.at).map((value, axis) => value - [x, y][axis]));
  const points = marks.filter((mark) => mark.at && distance(mark) < REACH).sort((a, b) => distance(a) - distance(b));
  tester.lineWidth = REACH;
  const hit = (mark) => (mark.shape === "area" ? tester.isPointInPath(outline(mark, project), x, y, "evenodd") : tester.isPointInStroke(outline(mark, project), x, y));
  return [...(points[0]?.count ? points : points.slice(0, 1)), ...marks.filter((mark) => mark.paths && hit(mark))];
}

export function describeMarks(marks) {
  const flashes = marks.reduce((sum, { count }) => sum + (count ?? 0), 0);
  return flashes ? `${flashes} near` : [...new Set(marks.map(({ about }) => about))].join("; ");
}
