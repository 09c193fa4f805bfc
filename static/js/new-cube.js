// Keeps the box on the map and its four typed edges the same. The map's units are degrees, with y pointing south.
(() => {
  const map = document.getElementById("box-map");
  const box = map.querySelector("rect");
  const inputs = ["west", "south", "east", "north"].map((edge) => document.getElementById(`id_${edge}`));
  let corner = null;

  function draw() {
    const [west, south, east, north] = inputs.map((input) => input.valueAsNumber);
    const shape = west < east && south < north ? [west, -north, east - west, north - south] : [0, 0, 0, 0];
    ["x", "y", "width", "height"].forEach((name, index) => box.setAttribute(name, shape[index]));
  }

  function place(event) {
    const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(map.getScreenCTM().inverse());
    return [point.x, -point.y];
  }

  map.addEventListener("pointerdown", (event) => {
    corner = place(event);
    map.setPointerCapture(event.pointerId);
  });
  map.addEventListener("pointermove", (event) => {
    if (!corner) return;
    const other = place(event);
    const edges = [Math.min, Math.max].flatMap((pick) => [0, 1].map((axis) => pick(corner[axis], other[axis])));
    inputs.forEach((input, index) => (input.value = edges[index].toFixed(1)));
    draw();
  });
  map.addEventListener("lostpointercapture", () => (corner = null));
  inputs.forEach((input) => input.addEventListener("input", draw));
  draw();
})();
