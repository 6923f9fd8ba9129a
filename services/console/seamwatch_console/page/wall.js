// The wall of cameras, or one of them large.

import { byClass, byUrgency } from "./alarms.js";
import { el, repeat } from "./dom.js";
import { drawBox, drawPath, drawPicture, fetchPictures } from "./picture.js";
import { site } from "./server.js";
import { alarmName, ruleName, word } from "./words.js";

const [MOVING, ALARMED, GEOMETRY] = ["#c9dcf0", "#ff3b3b", "#ffffff99"];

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
  const [facts, rules] = [el("p", { class: "facts faint" }), el("p", { class: "rules faint", hidden: true })];
  const node = el("a", { class: "tile", href: large ? "#wall" : `#wall/${encodeURIComponent(camera.id)}` },
    el("p", { class: "title" }, el("strong", { title: camera.name ?? camera.id }, camera.name ?? camera.id), alarm),
    el("div", { class: "screen" }, canvas, doubt), facts, rules);

  function showStatus() {
    const status = site.statuses.get(camera.id) ?? { quality: "QUALITY_UNKNOWN", fault: "", annunciations: [] };
    const [first] = byClass(status.annunciations).filter((each) => each.open && !each.covered && !each.shelving).sort(byUrgency);
    node.className = first ? `tile alarmed ${first.priority} ${first.needs_action ? "needs-action" : ""}` : "tile";
    alarm.textContent = first ? [first.latest.details?.test && word("is_test"), alarmName(first)].filter(Boolean).join(" ") : "";
    doubt.hidden = status.quality === "QUALITY_GOOD";
    if (doubt.dataset.shown !== (doubt.dataset.shown = status.quality + status.fault)) {
      doubt.replaceChildren(el("b", {}, word(status.quality)), el("span", {}, word(status.fault)));
    }
    facts.textContent = doubt.hidden ? factsOf(camera, status).join("  ·  ") : "";
    // With any other quality, the hatching already says why nothing works.
    rules.textContent = ["QUALITY_GOOD", "QUALITY_ENDED"].includes(status.quality) ? notWorking(status.rules).join("\n") : "";
    rules.hidden = !rules.textContent;
  }

  function showPicture(picture) {
    canvas.hidden = !picture; // An old picture would pass for the belt as it is now.
    if (!picture) return;
    drawPicture(canvas, picture.image);
    drawPath(canvas, camera.zone ?? [], GEOMETRY, { closed: true, dashed: true });
    drawPath(canvas, camera.rules.count?.line ?? [], GEOMETRY, { dashed: true });
    for (const box of sureBoxes(camera, picture.detections)) drawBox(canvas, box, MOVING);
    for (const { kind, details } of site.statuses.get(camera.id)?.alarms ?? []) {
      if (["retention", "blockage"].includes(kind) && details.box.length) drawBox(canvas, details.box, ALARMED);
    }
  }

  return { node, showStatus, showPicture };
}

function sureBoxes(camera, { boxes, scores, classes, labels, threshold, width, height }) {
  return scores.flatMap((score, index) => {
    const { min_score = threshold, min_size = 0 } = { ...camera, ...camera.classes?.[labels[classes[index]]] };
    const [left, top, right, bottom] = boxes.slice(4 * index, 4 * index + 4);
    const size = Math.max(((right - left) * width) / height, bottom - top);
    return score >= min_score && size >= min_size ? [[left, top, right, bottom]] : [];
  });
}

/** Rules that share a state and a reason share a line. */
function notWorking(rules) {
  const lines = new Map();
  for (const { rule, state, reason } of rules.filter((each) => each.state !== "STATE_WORKING")) {
    const why = [word(state), word(reason)].filter(Boolean).join(" · ");
    lines.set(why, [...(lines.get(why) ?? []), ruleName(rule)]);
  }
  return [...lines].map(([why, names]) => `${names.join(", ")}: ${why}`);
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
