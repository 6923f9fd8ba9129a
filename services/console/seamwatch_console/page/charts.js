// Counts over time, and lumps by size.

import { choice, el, field, repeat, svg } from "./dom.js";
import { call, cameraOptions, siteTime } from "./server.js";
import { word } from "./words.js";

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM, LABELS] = [960, 240, 50, 10, 24, 8];

export function charts(signal) {
  const periods = [...[1, 8, 24].map((hours) => [hours, `${hours} ${word("hours")}`]), [168, `7 ${word("days")}`]];
  const figures = el("div");
  const filters = el("form", { class: "row", onchange: () => load() },
    field(word("camera"), choice("camera", [["", word("all_cameras")], ...cameraOptions()])),
    field(word("period"), choice("hours", periods)));
  const query = () => String(new URLSearchParams(new FormData(filters)));

  async function load() {
    const asked = query();
    const found = await call(`api/trends?${asked}`).catch((error) => ({ error }));
    if (asked !== query()) return;
    if (found.error) return figures.replaceChildren(el("p", { class: "problem" }, found.error.message));
    const times = found.times.map((seconds) => siteTime(1e6 * seconds).slice(filters.hours.value > 24 ? 5 : 11, 16));
    figures.replaceChildren(
      bars(word("crossings"), times, { forward: found.forward, backward: found.backward }),
      bars(word("sizes"), found.millimetres, { lumps: found.lumps }),
    );
  }

  repeat(load, 15000, signal);
  return el("div", {}, filters, figures);
}

/** Stacked bars. Each label stands at its bar's left edge, which is where its step begins. */
function bars(title, labels, series) {
  const names = Object.keys(series);
  const totals = labels.map((_, index) => names.reduce((sum, name) => sum + series[name][index], 0));
  const most = Math.max(0, ...totals);
  if (!most) return el("figure", {}, el("h2", {}, title), el("p", { class: "faint" }, word("nothing")));
  const unit = 10 ** Math.max(0, Math.floor(Math.log10(most / 4)));
  const tick = unit * [1, 2, 5, 10].find((multiple) => 4 * multiple * unit >= most);
  const y = (value) => HEIGHT - BOTTOM - ((HEIGHT - BOTTOM - TOP) * value) / (4 * tick);
  const width = (WIDTH - LEFT) / labels.length;
  const grid = [0, 1, 2, 3, 4].flatMap((step) => [
    svg("line", { x1: LEFT, x2: WIDTH, y1: y(step * tick), y2: y(step * tick) }),
    svg("text", { x: LEFT - 8, y: y(step * tick) + 4, "text-anchor": "end" }, step * tick),
  ]);
  const columns = labels.flatMap((label, index) => {
    const x = LEFT + index * width;
    let below = 0;
    const parts = names.map((name, number) => {
      const value = series[name][index];
      return svg("rect", { class: `series-${number}`, x: x + 1, width: width - 2, y: y((below += value)), height: y(0) - y(value) },
        svg("title", {}, `${label}: ${value} ${word(name)}`));
    });
    const named = index % Math.ceil(labels.length / LABELS) === 0;
    return [...parts, named && svg("text", { x, y: HEIGHT - 6, "text-anchor": "middle" }, label)];
  });
  const key = names.map((name, number) =>
    el("span", {}, el("span", { class: `series-${number}` }, "■ "), `${series[name].reduce((a, b) => a + b)} ${word(name)}`));
  return el("figure", {}, el("h2", {}, title), el("div", { class: "row" }, key),
    svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title }, grid, columns));
}
