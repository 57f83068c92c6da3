// What surrounds every view: navigation, the tally of states, and the banners.

import { alarmsIn } from "./alarms.js";
import { address, call } from "./api.js";
import { h, view } from "./dom.js";
import { clock, count, moment, sentence } from "./format.js";
import { icon } from "./icons.js";
import { onStatus } from "./live.js";
import { acknowledge } from "./review.js";
import { setTone, soundSwitch } from "./sound.js";
import { badge, button } from "./widgets.js";

const TITLE = "Smoke monitor";
const COUNTABLE = ["alarm", "warning", "fault"];
const STATES = [...COUNTABLE, "unknown", "connecting", "snoozed", "clear"];

const namesOf = (alarms) => alarms.map((alarm) => alarm.name).join(", ");
const placesOf = (alarms) => alarms.flatMap((alarm) => alarm.places).join(", ");

function banner(kind, iconName, title, detail, ...actions) {
  return h(
    "div",
    { class: `banner ${kind}` },
    icon(iconName),
    h("p", {}, title && h("strong", {}, title), " ", h("span", {}, detail)),
    h("div", { class: "actions" }, actions),
  );
}

function alarmBanner(alarms) {
  const [first] = alarms;
  const unseen = alarms.flatMap((alarm) => alarm.unseen);
  const since = alarms.length === 1 && first.since ? `, since ${moment(first.since)}` : "";
  const hushed = first.ringing ? "" : unseen.length ? " (snoozed)" : " (acknowledged)";
  const label = unseen.length > 1 ? "Acknowledge all" : "Acknowledge";
  return banner(
    first.ringing ? "alarm ringing" : "alarm",
    "alarm",
    `Smoke alarm${hushed}`,
    placesOf(alarms) + since,
    h("a", { class: "button", href: address("#/camera", { name: first.name }) }, "View"),
    unseen.length > 0 && button("check", label, () => Promise.all(unseen.map(acknowledge)), "strong"),
  );
}

function lostBanner(time) {
  const since = time ? `Last heard at ${clock(time * 1000)}. ` : "";
  const detail = `${since}Alarms cannot be shown here. Trying again…`;
  return banner("lost", "unknown", "No connection to the monitor", detail);
}

function cutOffBanner(alarms) {
  return banner("alarm", "alarm", "Smoke alarm when contact was lost", placesOf(alarms));
}

function having(cameras, state) {
  return cameras.filter((camera) => (state === "snoozed" ? camera.snoozed_until : camera.state === state)).length;
}

function title({ link, cameras }, alarms) {
  if (link === "lost") return `NO CONNECTION · ${alarms.length ? `was in alarm: ${namesOf(alarms)}` : TITLE}`;
  if (link === "signed-out") return `Signed out · ${TITLE}`;
  if (alarms.length) return `🔥 ALARM: ${namesOf(alarms)}`;
  const worst = ["warning", "fault"].find((state) => having(cameras, state));
  return worst ? `${count(having(cameras, worst), worst)} · ${TITLE}` : TITLE;
}

async function signOut() {
  await call("DELETE", "session");
  location.reload();
}

export function shell() {
  const tally = view(h("div", { class: "tally" }), (counts) =>
    counts.map(([state, number]) => {
      const plural = number > 1 && COUNTABLE.includes(state) ? "s" : "";
      return badge(state, [String(number), h("i", {}, ` ${state}${plural}`)]);
    }),
  );
  const banners = view(h("div", { class: "banners", role: "alert" }), (lost, alarms, problems) => [
    lost && lostBanner(lost.time),
    alarms.length > 0 && (lost ? cutOffBanner : alarmBanner)(alarms),
    problems.map((problem) => banner("problem", "warning", "", sentence(problem))),
  ]);
  const leave = button("leave", "Sign out", signOut, "quiet leave");
  const favicon = document.querySelector("link[rel=icon]");
  let alarms = [];

  onStatus((status) => {
    const lost = status.link === "lost";
    // The fire may be what cut the link, so losing it ends no alarm.
    if (!lost) alarms = alarmsIn(status);
    const counts = STATES.map((state) => [state, having(status.cameras, state)]);
    tally.update(counts.filter(([, number]) => number));
    banners.update(lost && { time: status.time }, alarms, status.problems);
    leave.hidden = !status.password;
    document.title = title(status, alarms);
    const picture = alarms.length ? "icon-alarm.svg" : "icon.svg";
    if (!favicon.href.endsWith(picture)) favicon.href = picture;
    const ringing = alarms.some((alarm) => alarm.ringing);
    document.body.classList.toggle("ringing", ringing);
    setTone(ringing ? "alarm" : status.link !== "up" && status.time ? "lost" : null);
  });

  const link = (href, iconName, label) => h("a", { href }, icon(iconName), label);
  const header = h(
    "header",
    { class: "top" },
    h("a", { class: "brand", href: "#/" }, h("img", { src: "icon.svg", alt: "" }), h("span", {}, TITLE)),
    h("nav", {}, link("#/", "wall", "Live"), link("#/events", "events", "Events")),
    tally.node,
    soundSwitch(),
    leave,
  );
  return [header, banners.node];
}
