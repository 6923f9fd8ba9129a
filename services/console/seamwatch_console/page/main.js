// The frame around the views: the login, the tabs, and the alarms, which are always in sight.

import { alarmList } from "./alarms.js";
import { charts } from "./charts.js";
import { el, field, repeat } from "./dom.js";
import { editor } from "./editor.js";
import { history } from "./history.js";
import { call, site, siteTime } from "./server.js";
import { wall } from "./wall.js";
import { isChinese, switchLanguage, word } from "./words.js";

const VIEWS = { wall, history, charts, editor };
const LIVE_PATIENCE = 2500;
const languageButton = () => el("button", { type: "button", onclick: switchLanguage }, word("other_language"));

function showLogin() {
  const problem = el("p", { class: "problem", role: "alert" });
  const logIn = (event) => {
    event.preventDefault();
    call("login", Object.fromEntries(new FormData(event.target))).then(
      () => location.reload(),
      (error) => (problem.textContent = word(error.status === 401 ? "wrong_token" : "lost")),
    );
  };
  document.body.replaceChildren(
    el("form", { id: "login", onsubmit: logIn },
      el("h2", {}, "Seamwatch"),
      field(word("your_name"), el("input", { name: "name", required: true, maxlength: 100, autocomplete: "username" })),
      field(word("token"), el("input", { name: "token", type: "password", required: true })),
      el("button", {}, word("log_in")), languageButton(), problem),
  );
}

function showConsole() {
  const { name, may_operate } = site.operator;
  const tabs = Object.keys(VIEWS).map((view) => el("a", { href: `#${view}` }, word(view)));
  const [clock, main, alarms] = [el("span"), el("main"), alarmList()];
  const lost = el("div", { id: "lost", role: "alert", hidden: true }, word("lost"));
  const logOut = el("button", { onclick: () => call("logout", {}).then(() => location.reload()) }, word("log_out"));
  const who = name ? [el("span", {}, may_operate ? name : `${name} (${word("read_only")})`), logOut] : [];
  document.body.replaceChildren(
    el("header", {}, el("b", {}, "Seamwatch"), el("nav", {}, tabs), clock, who, languageButton()), lost, main, alarms.node,
  );

  let leaving;
  const route = (window.onhashchange = () => {
    const [asked, camera] = location.hash.slice(1).split("/");
    const view = Object.hasOwn(VIEWS, asked) ? asked : "wall";
    leaving?.abort();
    leaving = new AbortController();
    for (const tab of tabs) tab.ariaCurrent = tab.hash === `#${view}` ? "page" : null;
    main.replaceChildren(VIEWS[view](leaving.signal, camera && decodeURIComponent(camera)));
  });
  route();

  repeat(async () => {
    try {
      const [live, active] = await Promise.all(["api/cameras", "api/alarms"].map((path) => call(path, null, LIVE_PATIENCE)));
      site.statuses = new Map(live.cameras.map((status) => [status.camera, status]));
      alarms.show(active);
      clock.textContent = siteTime(1000 * Date.now());
      lost.hidden = true;
    } catch (error) {
      if (error.status === 401) location.reload();
      site.statuses = new Map();
      alarms.doubt();
      lost.hidden = false;
    }
  }, 500);

  repeat(async () => {
    const [before, latest] = [JSON.stringify(site.cameras), await call("api/site")];
    Object.assign(site, latest);
    // Only the wall starts afresh: the other views may hold an operator's work.
    if (before !== JSON.stringify(latest.cameras) && tabs[0].ariaCurrent) route();
  }, 5000);
}

document.documentElement.lang = isChinese ? "zh-CN" : "en";
call("api/site").then(
  (reply) => { Object.assign(site, reply); showConsole(); },
  showLogin,
);
