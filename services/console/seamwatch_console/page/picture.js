// Fetches live pictures, and draws them with their boxes.

import { call } from "./server.js";

const MOST_AT_ONCE = 64;

/** Gives each camera's fresh picture, decoded. Asks for none while the page is hidden. */
export async function fetchPictures(cameras, large) {
  if (document.hidden || !cameras.length) return new Map();
  const { pictures } = await call("api/pictures", { cameras: cameras.slice(0, MOST_AT_ONCE), large }, 2500).catch(() => ({ pictures: [] }));
  const decoded = pictures.map(async (picture) => {
    const image = Object.assign(new Image(), { src: `data:image/jpeg;base64,${picture.jpeg}` });
    await image.decode();
    return [picture.camera, { ...picture, image }];
  });
  return new Map(await Promise.all(decoded));
}

export function drawPicture(canvas, image) {
  [canvas.width, canvas.height] = [image.width, image.height];
  canvas.getContext("2d").drawImage(image, 0, 0);
}

export function drawPath(canvas, points, colour, { closed = false, dashed = false } = {}) {
  const pen = canvas.getContext("2d");
  pen.lineWidth = Math.max(1.5, canvas.width / 500);
  pen.strokeStyle = colour;
  pen.setLineDash(dashed ? [4 * pen.lineWidth, 4 * pen.lineWidth] : []);
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x * canvas.width, y * canvas.height);
  if (closed) pen.closePath();
  pen.stroke();
}

export function drawBox(canvas, [left, top, right, bottom], colour) {
  drawPath(canvas, [[left, top], [right, top], [right, bottom], [left, bottom]], colour, { closed: true });
}
