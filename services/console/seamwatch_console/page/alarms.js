// The list of alarms, and what an operator does with one.

import { choice, el, field, openDialog } from "./dom.js";
import { showEvidence, thumbnail } from "./evidence.js";
import { call, cameraName, site, siteTime } from "./server.js";
import { alarmName, describe, word } from "./words.js";

const NAMED_AT_MOST = 8;
const RANKS = { PRIORITY_HIGH: 3, PRIORITY_MEDIUM: 2, PRIORITY_LOW: 1 };

export const byUrgency = (a, b) =>
  b.needs_action - a.needs_action || RANKS[b.priority] - RANKS[a.priority] || (b.latest?.time_us ?? 0) - (a.latest?.time_us ?? 0);

/** Each class stands for itself. The whole kind stays only for what is no class's: its own test or shelving. */
export function byClass(annunciations) {
  return annunciations.flatMap((whole) => {
    if (!whole.classes.length) return [whole];
    const classes = whole.classes.filter((each) => each.open || each.needs_action || each.shelving);
    const hasOwnAlarm = whole.latest && !whole.latest.details?.label;
    return hasOwnAlarm || whole.shelving ? [whole, ...classes] : classes;
  });
}

export function alarmList() {
  const [heading, uncertain, list] = [el("h2", {}, word("alarms")), el("p", { class: "faint" }), el("div")];
  const none = el("p", { class: "faint", hidden: true }, word("no_alarms"));
  let cards = new Map();

  function show({ alarms, annunciations: kinds, uncertain_cameras }) {
    const annunciations = byClass(kinds).map((each) => ({ ...each, lines: linesOf(each, alarms) })).sort(byUrgency);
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

/** Several rules may be unable to tell at once, each for its own reason. */
function linesOf({ camera, kind, latest }, alarms) {
  const open = kind === "cannot_tell" ? alarms.filter((each) => each.camera === camera && each.kind === kind) : [];
  return (open.length ? open : [latest]).filter(Boolean).map(describe);
}

function card(alarm) {
  const { latest, acknowledgement, shelving } = alarm;
  const isTest = latest?.details?.test;
  const classes = ["alarm", alarm.priority, alarm.open && "open", alarm.needs_action && "needs-action", shelving && "shelved"];
  const until = shelving && siteTime(Number(shelving.time_us) + 1e6 * shelving.details.seconds);
  const button = (title, onclick) => el("button", { onclick, disabled: !site.operator.may_operate }, word(title));
  return el("section", { class: classes.filter(Boolean).join(" ") },
    el("h3", {}, [isTest && word("is_test"), alarmName(alarm), alarm.open > 1 && `×${alarm.open}`].filter(Boolean).join(" "),
      el("span", {}, `${word(alarm.open ? "active" : "ended")} · ${word(alarm.priority)}`)),
    el("div", { class: "body" },
      el("div", {},
        el("p", {}, el("b", {}, cameraName(alarm.camera))),
        latest && el("p", { class: "faint" }, siteTime(latest.time_us)),
        alarm.lines.map((line) => el("p", { class: "faint" }, line)),
        acknowledgement && el("p", { class: "faint" }, `${word("acknowledged")}: ${acknowledgement.details.who}`),
        shelving && el("p", { class: "faint" }, `${word("shelved_until")} ${until}: ${shelving.details.who} · ${shelving.details.why}`)),
      latest && !isTest && thumbnail(latest, () => showEvidence(latest))),
    el("div", { class: "row" },
      latest && !acknowledgement && button("acknowledge", () => acknowledge(alarm)),
      shelving ? button("unshelve", () => ask("Unshelve", alarm)) : button("shelve", () => ask("Shelve", alarm))));
}

const act = (name, { camera, kind, label, latest }, answers) =>
  call(`api/alarms/${name}`, { camera, kind, label, raised_us: latest?.time_us, ...answers });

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
    el("h2", {}, `${alarmName(alarm)} · ${cameraName(alarm.camera)}`),
    !site.operator.name && field(word("your_name"), el("input", { name: "who", required: true, maxlength: 100, value: sessionStorage.who })),
    field(word("why"), el("input", { name: "why", required: name === "Shelve", maxlength: 500 })),
    name === "Shelve" && field(word("how_long"), choice("seconds", spans)),
    problem,
    el("div", { class: "row" },
      el("button", {}, word(name.toLowerCase())),
      el("button", { type: "button", onclick: () => dialog.close() }, word("cancel")))));
}
