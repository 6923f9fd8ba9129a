// An alarm's picture and clip.

import { el, openDialog } from "./dom.js";
import { cameraName, siteTime } from "./server.js";
import { word } from "./words.js";

const TRIES = 8;
const address = (event, suffix) => `api/evidence/${event.id}.${suffix}`;

/** The picture follows its alarm by a moment, so it is asked for a few times. */
export function thumbnail(event, onclick) {
  let tries = 0;
  const image = el("img", {
    src: address(event, "jpg"), alt: word("evidence"), hidden: true, onclick,
    onload: () => (image.hidden = false),
    onerror: () => ++tries < TRIES && setTimeout(() => (image.src = `${address(event, "jpg")}?${tries}`), 500 * tries),
  });
  return image;
}

export async function showEvidence(event) {
  const note = el("p", { class: "faint" });
  const video = el("video", { controls: true, loop: true, hidden: true, onloadeddata: () => (video.hidden = false) });
  const image = el("img", { src: address(event, "jpg"), alt: word("evidence"), onerror: () => image.remove() });
  const download = el("a", { class: "button", download: `${event.id}.mp4`, hidden: true }, word("download"));
  const dialog = openDialog(
    el("h2", {}, `${word(event.kind)} · ${cameraName(event.camera)} · ${siteTime(event.time_us)}`),
    el("div", { class: "evidence" }, image, video), note,
    el("div", { class: "row" }, el("button", { onclick: () => dialog.close() }, word("close")), download));
  const response = await fetch(address(event, "mp4"));
  if (!response.ok) return void (note.textContent = word("no_evidence"));
  const clip = URL.createObjectURL(await response.blob());
  dialog.addEventListener("close", () => URL.revokeObjectURL(clip));
  Object.assign(download, { href: clip, hidden: false });
  Object.assign(video, { src: clip, muted: true, autoplay: true, onerror: () => (note.textContent = word("unplayable")) });
}
