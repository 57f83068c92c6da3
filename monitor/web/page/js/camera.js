// One camera: a large picture, its zones, its history and its snooze.

import { address, call, get } from "./api.js";
import { h, keyedList, repeat, setText, view } from "./dom.js";
import { recentEvents } from "./event_list.js";
import { WHOLE_VIEW, exactPercent, moment, percent, shortClock } from "./format.js";
import { SPANS, historyCard } from "./history.js";
import { icon } from "./icons.js";
import { findCamera, onStatus } from "./live.js";
import { meter, screen, sees } from "./screen.js";
import { badge, button, card, empty, menu } from "./widgets.js";
import { outlines, zonesOf } from "./zones.js";

const SNOOZES = [[900, "15 minutes"], [3600, "1 hour"], [14400, "4 hours"], [86400, "24 hours"]];
const ZONES_REFRESH_MS = 10_000;

/** The frame that this view and the tuning view share. `picture` follows the camera's status. */
export function cameraPage(name, back, picture, parts, signal) {
  const state = view(h("span"), badge);
  const node = h(
    "div",
    { class: "camera-view" },
    h(
      "header",
      { class: "heading" },
      h("a", { class: "button quiet", href: back, "aria-label": "Back" }, icon("back")),
      h("h1", { title: name }, name),
      state.node,
      h("div", { class: "actions" }, parts.actions),
    ),
    h("div", { class: "stage" }, picture.node),
    parts.history,
    h("aside", {}, parts.side),
  );
  const missing = empty("There is no camera of that name", "It may have been removed from the settings.");
  onStatus(() => {
    const camera = findCamera(name);
    node.hidden = !camera;
    missing.hidden = Boolean(camera);
    if (!camera) return;
    state.update(camera.state);
    picture.update(camera);
  }, signal);
  return [node, missing];
}

function snoozeControl(camera) {
  const snooze = (seconds) => () => call("PUT", "snooze", { camera }, { seconds });
  return view(h("div"), (until) =>
    until
      ? button("snoozed", `Snoozed to ${moment(until, shortClock)} · Wake`, snooze(0), "snoozed")
      : menu("snoozed", "Snooze", [
          h("p", { class: "hint" }, "It goes on watching and recording, but notifies nobody, for:"),
          SNOOZES.map(([seconds, label]) => button(null, label, snooze(seconds))),
        ]),
  );
}

/** Thin smoke is easier to judge without the tint on it. */
function overlaySwitch(picture) {
  const toggle = () => (node.ariaPressed = !picture.node.classList.toggle("bare"));
  const node = button("overlay", "Overlay", toggle, "switch");
  node.ariaPressed = true;
  return node;
}

function zoneRow({ name }, onChoose) {
  const [area, limits, bar, level] = [h("strong"), h("small"), meter(), view(h("span"), badge)];
  const node = h(
    "button",
    { class: "zone-reading", onclick: () => onChoose(name) },
    h("span", { class: "name" }, name === WHOLE_VIEW ? "Whole view" : name),
    level.node,
    area,
    limits,
    bar.node,
  );
  return {
    node,
    update(zone) {
      setText(area, zone.seen ? percent(zone.area) : "–");
      setText(limits, `warning at ${exactPercent(zone.warning_area)}, alarm at ${exactPercent(zone.alarm_area)}`);
      bar.update(zone.seen ? [zone] : []);
      level.update(zone.state);
      node.dataset.state = zone.state;
      node.ariaPressed = zone.charted;
    },
  };
}

function rate({ size, fps, overloaded }) {
  const frames = fps >= 0.5 ? `${fps.toFixed(1)} frames a second` : `${(fps * 60).toFixed(1)} frames a minute`;
  return `${size.join(" × ")}, analysed at ${frames}${overloaded ? " (the computer is overloaded)" : ""}`;
}

export function cameraView(query, signal) {
  const name = query.get("name") ?? "";
  const shapes = view(h("div", { class: "zones" }), outlines);
  const history = historyCard(name, SPANS, signal);
  const snooze = snoozeControl(name);
  const readings = h("div", { class: "readings" });
  const note = h("p", { class: "hint" });
  let chosen;
  const showZones = keyedList(readings, (zone) => zone.name, (zone) => zoneRow(zone, (which) => (chosen = which)));

  onStatus(() => {
    const camera = findCamera(name);
    if (!camera) return;
    const seen = sees(camera);
    const charted =
      camera.zones.find((zone) => zone.name === chosen) ??
      camera.zones.find((zone) => zone.level === "alarm") ??
      camera.zones[0];
    chosen = charted?.name ?? chosen;
    const stateOf = (zone) => (seen || zone.level === "alarm" ? zone.level : camera.fault ? "fault" : "connecting");
    showZones(camera.zones.map((zone) => ({ ...zone, seen, state: stateOf(zone), charted: zone === charted })));
    snooze.update(camera.snoozed_until);
    setText(note, seen ? rate(camera) : "There is no present reading.");
    if (!charted) return;
    history.showZone(charted.name);
    history.plot.update({ thresholds: charted });
  }, signal);
  repeat(async () => shapes.update(zonesOf((await get("tuning", { camera: name })).tuning)), ZONES_REFRESH_MS, signal);

  const tune = h("a", { class: "button", href: address("#/tune", { name }) }, icon("tune"), "Tune");
  const side = [card("Now", readings, note), recentEvents(name, signal)];
  const picture = screen(name, shapes.node);
  const parts = { actions: [overlaySwitch(picture), snooze.node, tune], history: history.node, side };
  return cameraPage(name, "#/", picture, parts, signal);
}
