// The list of alarms, and what an operator does with one.

import { choice, el, field, openDialog } from "./dom.js";
import { showEvidence, thumbnail } from "./evidence.js";
import { call, cameraName, site, siteTime } from "./server.js";
import { describe, word } from "./words.js";

const NAMED_AT_MOST = 8;

export function alarmList() {
  const [heading, uncertain, list] = [el("h2", {}, word("alarms")), el("p", { class: "faint" }), el("div")];
  const none = el("p", { class: "faint", hidden: true }, word("no_alarms"));
  let cards = new Map();

  function show({ annunciations, uncertain_cameras }) {
    // A card is kept while its alarm is unchanged, so that a button does not vanish under the pointer.
    cards = new Map(annunciations.map((alarm) => [JSON.stringify(alarm), cards.get(JSON.stringify(alarm)) ?? card(alarm)]));
    const wanted = [...cards.values()];
    if (wanted.length !== list.children.length || wanted.some((each, index) => each !== list.children[index])) {
      list.replaceChildren(...wanted);
    }
    const waiting = annunciations.filter((alarm) => alarm.needs_action).length;
    document.title = waiting ? `(${waiting}) Seamwatch` : "Seamwatch";
    const names = uncertain_cameras.slice(0, NAMED_AT_MOST).map(cameraName).join(", ");
    const more = uncertain_cameras.length - NAMED_AT_MOST;
    uncertain.textContent = names && `${word("uncertain")} ${names}${more > 0 ? ` +${more}` : ""}`;
    none.hidden = Boolean(wanted.length || names);
  }

  return { node: el("aside", {}, heading, none, list, uncertain), show, doubt: () => (none.hidden = true) };
}

function card(alarm) {
  const { latest, acknowledgement, shelving } = alarm;
  const isTest = latest?.details?.test;
  const classes = ["alarm", alarm.priority, alarm.open && "open", alarm.needs_action && "needs-action", shelving && "shelved"];
  const until = shelving && siteTime(Number(shelving.time_us) + 1e6 * shelving.details.seconds);
  const button = (title, onclick) => el("button", { onclick, disabled: !site.operator.may_operate }, word(title));
  return el("section", { class: classes.filter(Boolean).join(" ") },
    el("h3", {}, [isTest && word("is_test"), word(alarm.kind), alarm.open > 1 && `×${alarm.open}`].filter(Boolean).join(" "),
      el("span", {}, `${word(alarm.open ? "active" : "ended")} · ${word(alarm.priority)}`)),
    el("div", { class: "body" },
      el("div", {},
        el("p", {}, el("b", {}, cameraName(alarm.camera))),
        latest && el("p", { class: "faint" }, siteTime(latest.time_us)),
        latest && el("p", { class: "faint" }, describe(latest.details)),
        acknowledgement && el("p", { class: "faint" }, `${word("acknowledged")}: ${acknowledgement.details.who}`),
        shelving && el("p", { class: "faint" }, `${word("shelved_until")} ${until}: ${shelving.details.who} · ${shelving.details.why}`)),
      latest && !isTest && thumbnail(latest, () => showEvidence(latest))),
    el("div", { class: "row" },
      latest && !acknowledgement && button("acknowledge", () => acknowledge(alarm)),
      shelving ? button("unshelve", () => ask("Unshelve", alarm)) : button("shelve", () => ask("Shelve", alarm))));
}

const act = (name, { camera, kind, latest }, answers) =>
  call(`api/alarms/${name}`, { camera, kind, raised_us: latest?.time_us, ...answers });

/** One click where the login says who it is. Otherwise, or if that fails, the dialog asks. */
function acknowledge(alarm) {
  if (site.operator.name) act("Acknowledge", alarm, {}).catch((error) => ask("Acknowledge", alarm, error.message));
  else ask("Acknowledge", alarm);
}

function ask(name, alarm, trouble = "") {
  const problem = el("p", { class: "problem", role: "alert" }, trouble);
  const spans = [[900, `15 ${word("minutes")}`], ...[1, 4, 8, 24].map((hours) => [3600 * hours, `${hours} ${word("hours")}`])];
  const submit = (event) => {
    event.preventDefault();
    const answers = Object.fromEntries(new FormData(event.target));
    sessionStorage.who = answers.who ?? "";
    act(name, alarm, answers).then(() => dialog.close(), (error) => (problem.textContent = error.message));
  };
  const dialog = openDialog(el("form", { onsubmit: submit },
    el("h2", {}, `${word(alarm.kind)} · ${cameraName(alarm.camera)}`),
    !site.operator.name && field(word("your_name"), el("input", { name: "who", required: true, maxlength: 100, value: sessionStorage.who })),
    field(word("why"), el("input", { name: "why", required: name === "Shelve", maxlength: 500 })),
    name === "Shelve" && field(word("how_long"), choice("seconds", spans)),
    problem,
    el("div", { class: "row" },
      el("button", {}, word(name.toLowerCase())),
      el("button", { type: "button", onclick: () => dialog.close() }, word("cancel")))));
}
