// The wall of cameras, or one of them large.

import { el, repeat } from "./dom.js";
import { drawBox, drawPath, drawPicture, fetchPictures } from "./picture.js";
import { site } from "./server.js";
import { word } from "./words.js";

const [MOVING, ALARMED, GEOMETRY] = ["#c9dcf0", "#ff3b3b", "#ffffff99"];
const RANKS = { PRIORITY_HIGH: 3, PRIORITY_MEDIUM: 2, PRIORITY_LOW: 1 };

export function wall(signal, chosen) {
  const only = site.cameras.filter((camera) => camera.id === chosen);
  const cameras = only.length ? only : site.cameras;
  const large = cameras.length === 1;
  const tiles = new Map(cameras.map((camera) => [camera.id, tile(camera, large)]));
  const node = el("div", { class: large ? "wall single" : "wall" }, [...tiles.values()].map((each) => each.node));
  node.style.setProperty("--columns", Math.min(6, Math.ceil(Math.sqrt(cameras.length)) + (cameras.length > 12)));

  const inSight = (id) => {
    const { top, bottom } = tiles.get(id).node.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  };
  repeat(async () => {
    const pictures = await fetchPictures([...tiles.keys()].filter(inSight), large);
    for (const [id, each] of tiles) each.showPicture(pictures.get(id));
  }, large ? 120 : 450, signal);
  repeat(async () => tiles.forEach((each) => each.showStatus()), 250, signal);
  return node;
}

function tile(camera, large) {
  const [canvas, doubt, alarm] = [el("canvas"), el("div", { class: "doubt" }), el("span")];
  const facts = el("p", { class: "facts faint" });
  const node = el("a", { class: "tile", href: large ? "#wall" : `#wall/${encodeURIComponent(camera.id)}` },
    el("p", { class: "title" }, el("strong", { title: camera.name ?? camera.id }, camera.name ?? camera.id), alarm),
    el("div", { class: "screen" }, canvas, doubt), facts);

  function showStatus() {
    const status = site.statuses.get(camera.id) ?? { quality: "QUALITY_UNKNOWN", fault: "", annunciations: [] };
    const [first] = status.annunciations
      .filter((each) => each.open && !each.covered && !each.shelving)
      .sort((a, b) => b.needs_action - a.needs_action || RANKS[b.priority] - RANKS[a.priority]);
    node.className = first ? `tile alarmed ${first.priority} ${first.needs_action ? "needs-action" : ""}` : "tile";
    alarm.textContent = first ? [first.latest.details?.test && word("is_test"), word(first.kind)].filter(Boolean).join(" ") : "";
    doubt.hidden = status.quality === "QUALITY_GOOD";
    if (doubt.dataset.shown !== (doubt.dataset.shown = status.quality + status.fault)) {
      doubt.replaceChildren(el("b", {}, word(status.quality)), el("span", {}, word(status.fault)));
    }
    facts.textContent = doubt.hidden ? factsOf(camera, status).join("  ·  ") : "";
  }

  function showPicture(picture) {
    canvas.hidden = !picture; // An old picture would pass for the belt as it is now.
    if (!picture) return;
    drawPicture(canvas, picture.image);
    drawPath(canvas, camera.zone ?? [], GEOMETRY, { closed: true, dashed: true });
    drawPath(canvas, camera.rules.count?.line ?? [], GEOMETRY, { dashed: true });
    const { boxes, scores, threshold } = picture.detections;
    scores.forEach((score, index) => score >= threshold && drawBox(canvas, boxes.slice(4 * index, 4 * index + 4), MOVING));
    for (const { kind, details } of site.statuses.get(camera.id)?.alarms ?? []) {
      if (["retention", "blockage"].includes(kind) && details.box.length) drawBox(canvas, details.box, ALARMED);
    }
  }

  return { node, showStatus, showPicture };
}

function factsOf({ rules }, status) {
  return [
    `${word("in_view")} ${status.lumps_in_view}`,
    rules.count && `${word("counted")} ${status.forward}${Number(status.backward) ? ` / ${status.backward}` : ""}`,
    status.belt_metres_a_second != null && `${status.belt_metres_a_second.toFixed(1)} m/s`,
    rules.speed_advice && `${word("advice")} ${word(status.advice.slice("ADVICE_".length).toLowerCase())}`,
    status.gangue_share != null && `${word("gangue")} ${Math.round(100 * status.gangue_share)}%`,
  ].filter(Boolean);
}
