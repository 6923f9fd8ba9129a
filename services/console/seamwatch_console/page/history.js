// Stored events, newest first, with filters and export.

import { choice, el, field } from "./dom.js";
import { showEvidence } from "./evidence.js";
import { call, cameraName, cameraOptions, site, siteTime } from "./server.js";
import { describe, word } from "./words.js";

export function history() {
  const { alarms, actions, journal } = site.kinds;
  const kinds = [
    [[...alarms, ...actions].join(), word("alarms_and_actions")],
    ["", word("everything")],
    ...[...alarms.filter((kind) => kind !== "test"), ...actions, ...journal].map((kind) => [kind, word(kind)]),
  ];
  const [rows, note] = [el("tbody"), el("p", { class: "faint" })];
  const download = el("a", { class: "button" }, word("export"));
  const older = el("button", { hidden: true }, word("older"));
  const filters = el("form", { class: "row", onchange: () => load(), onsubmit: (event) => event.preventDefault() },
    field(word("camera"), choice("camera", [["", word("all_cameras")], ...cameraOptions()])),
    field(word("kind"), choice("kind", kinds)),
    ["since", "until"].map((name) => field(word(name), el("input", { name, type: "datetime-local" }))),
    download);
  let latest;

  async function load(page = "") {
    const pairs = [...new FormData(filters)].filter(([, value]) => value);
    const query = new URLSearchParams(pairs.flatMap(([name, value]) => (name === "kind" ? value.split(",") : [value]).map((each) => [name, each])));
    download.href = `api/events.csv?${query}`;
    older.hidden = true;
    if (!page) rows.replaceChildren();
    const asking = (latest = call(`api/events?${query}&page=${page}`).catch((error) => ({ error, events: [] })));
    const { events, next_page_token, error } = await asking;
    if (asking !== latest) return; // The filters have changed since.
    rows.append(...events.map(({ event }) => row(event)));
    note.textContent = error?.message ?? (rows.children.length ? "" : word("nothing"));
    Object.assign(older, { hidden: !next_page_token, onclick: () => load(next_page_token) });
  }

  load();
  const headings = ["time", "camera", "kind", "details", "evidence"].map((title) => el("th", {}, word(title)));
  return el("div", {}, filters, el("table", {}, el("thead", {}, el("tr", {}, headings)), rows), note, older);
}

function row(event) {
  const state = event.state === "STATE_UNSPECIFIED" ? "" : word(event.state);
  const evidence = event.state === "STATE_RAISED" && el("button", { onclick: () => showEvidence(event) }, word("evidence"));
  const cells = [siteTime(event.time_us), cameraName(event.camera), `${word(event.kind)} ${state}`, describe(event), evidence];
  return el("tr", {}, cells.map((cell) => el("td", {}, cell)));
}
