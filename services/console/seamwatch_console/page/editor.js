// Draws a zone, a count line or a calibration on a live picture, and gives the site file's lines. It saves nothing.

import { choice, el, field, repeat } from "./dom.js";
import { drawPath, drawPicture, fetchPictures } from "./picture.js";
import { cameraOptions } from "./server.js";
import { word } from "./words.js";

const INK = "#5fd4ff";
const SHAPES = {
  zone: { least: 3, most: 100, lines: (points) => `    zone: ${points}` },
  line: { least: 2, most: 2, lines: (points) => `      count: {line: ${points}}  # under rules` },
  calibration: {
    least: 4,
    most: 4,
    lines: (points, { width_mm, length_mm }) =>
      width_mm.value && length_mm.value &&
      `    calibration: {points: ${points}, width_mm: ${width_mm.valueAsNumber}, length_mm: ${length_mm.valueAsNumber}}`,
  },
};

export function editor(signal) {
  let points = [];
  let image;
  const change = (next) => { points = next; draw(); };
  const [help, output] = [el("p", { class: "faint" }), el("pre")];
  const sides = ["width_mm", "length_mm"].map((name) => field(word(name), el("input", { name, type: "number", min: 10, oninput: () => draw() })));
  const form = el("form", { class: "row", onsubmit: (event) => event.preventDefault() },
    field(word("camera"), Object.assign(choice("camera", cameraOptions()), { onchange: () => { image = null; change([]); } })),
    field(word("shape"), Object.assign(choice("shape", Object.keys(SHAPES).map((shape) => [shape, word(shape)])), { onchange: () => change([]) })),
    sides,
    el("button", { type: "button", onclick: () => change(points.slice(0, -1)) }, word("undo")),
    el("button", { type: "button", onclick: () => change([]) }, word("clear")));
  const canvas = el("canvas", {
    onclick: ({ offsetX, offsetY }) => {
      const point = [offsetX / canvas.clientWidth, offsetY / canvas.clientHeight].map(snapped);
      if (String(point) !== String(points.at(-1))) change(points.length < SHAPES[form.shape.value].most ? [...points, point] : [point]);
    },
  });

  function draw() {
    const [name, shape] = [form.shape.value, SHAPES[form.shape.value]];
    const written = `[${points.map(([x, y]) => `[${x}, ${y}]`).join(", ")}]`;
    const lines = points.length >= shape.least ? shape.lines(written, form.elements) : "";
    for (const side of sides) side.hidden = name !== "calibration";
    help.textContent = word(image ? `${name}_help` : "QUALITY_UNKNOWN");
    if (output.textContent !== lines) output.textContent = lines; // Or each new picture would undo the selection.
    canvas.hidden = !image;
    if (!image) return;
    canvas.style.setProperty("--aspect", image.width / image.height);
    drawPicture(canvas, image);
    drawPath(canvas, points, INK, { closed: points.length >= shape.least });
    drawMarks(canvas, points);
    if (name === "line" && points.length === 2) drawForward(canvas, points);
  }

  draw();
  repeat(async () => {
    const camera = form.camera.value;
    const picture = (await fetchPictures([camera], true)).get(camera);
    if (picture && camera === form.camera.value) image = picture.image;
    draw();
  }, 200, signal);
  return el("div", { class: "editor" }, form, help, canvas, el("p", {}, word("paste")), output);
}

/** A click beside the picture's edge means the edge. */
const snapped = (fraction) => (fraction < 0.01 ? 0 : fraction > 0.99 ? 1 : Math.round(1000 * fraction) / 1000);

function drawMarks(canvas, points) {
  const pen = Object.assign(canvas.getContext("2d"), { fillStyle: INK, font: `bold ${canvas.width / 50}px sans-serif` });
  points.forEach(([x, y], index) => {
    pen.fillRect(x * canvas.width - 4, y * canvas.height - 4, 8, 8);
    pen.fillText(index + 1, Math.min(0.97, x + 0.01) * canvas.width, Math.max(0.05, y - 0.015) * canvas.height);
  });
}

/** Forward is towards the left hand of someone who walks the line. */
function drawForward(canvas, [[x1, y1], [x2, y2]]) {
  const angle = Math.atan2((y2 - y1) * canvas.height, (x2 - x1) * canvas.width) - Math.PI / 2;
  const from = ([x, y], turn, length) => [
    x + (Math.cos(angle + turn) * length * canvas.height) / canvas.width,
    y + Math.sin(angle + turn) * length,
  ];
  const middle = [(x1 + x2) / 2, (y1 + y2) / 2];
  const tip = from(middle, 0, 0.12);
  drawPath(canvas, [middle, tip, from(tip, 2.6, 0.04), tip, from(tip, -2.6, 0.04)], INK);
}
