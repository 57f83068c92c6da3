// One event in full: its snapshot, its clip, why it fired, and the operator's verdict.

import { onEmergency } from "./alarms.js";
import { address, get } from "./api.js";
import { h, view } from "./dom.js";
import { clock, day, moment, percent, place, sentence } from "./format.js";
import { icon } from "./icons.js";
import { findCamera } from "./live.js";
import { acknowledge, followEvents, markFalse, needsAcknowledging } from "./review.js";
import { badge, button, choice } from "./widgets.js";

const REFRESH_MS = 2000;

export function summary({ type, cause, area, duration_s, trigger }) {
  if (cause) return sentence(cause);
  if (type === "restored") return "The fault is over";
  if (type === "clear") return "The smoke has gone";
  const growing = trigger === "growth" ? ", growing fast" : "";
  return `Smoke over ${percent(area)} of the picture${duration_s ? ` for ${duration_s} s` : ""}${growing}`;
}

function facts(event) {
  const growth = event.growth_per_second;
  return [
    ["Time", `${day(event.time)}, ${clock(event.time)}`],
    ["Confidence", event.confidence != null && percent(event.confidence)],
    ["Growth", growth > 0 && `${percent(growth)} a second`],
    ["Acknowledged", event.acknowledged && moment(event.acknowledged)],
    ["Marked as", event.false_alarm && "False alarm"],
  ].map(([name, value]) => value && h("div", {}, h("dt", {}, name), h("dd", {}, value)));
}

function actions(event) {
  const marking = event.false_alarm ? "Not a false alarm" : "Mark as false alarm";
  const file = (kind, label, suffix) =>
    event[kind] &&
    h(
      "a",
      { class: "button quiet", href: `api/events/${event.id}/${kind}`, download: `event-${event.id}.${suffix}` },
      icon("download"),
      label,
    );
  return [
    needsAcknowledging(event) && button("check", "Acknowledge", () => acknowledge(event.id), "primary"),
    event.type === "alarm" && button("flag", marking, () => markFalse(event.id, !event.false_alarm)),
    findCamera(event.camera) && h("a", { class: "button", href: address("#/camera", { name: event.camera }) }, "Live view"),
    h("span", { class: "spacer" }),
    file("snapshot", "Snapshot", "jpg"),
    file("clip", "Clip", "mp4"),
  ];
}

function media(id, hasSnapshot, hasClip) {
  const snapshot = hasSnapshot && h("img", { src: `api/events/${id}/snapshot`, alt: "Snapshot" });
  if (!hasClip) return snapshot;
  const video = h("video", { controls: true, playsinline: true, preload: "none" });
  video.muted = true;

  // A young alarm's clip is soon replaced by a longer one, which then takes over where it was.
  async function play(from) {
    const source = address(`api/events/${id}/clip`, { version: (await get(`events/${id}`)).clip });
    if (from !== undefined && source === video.getAttribute("src")) return;
    video.src = source;
    video.currentTime = from ?? 0;
    await video.play();
  }

  // If playing is refused or interrupted, the video's own controls remain.
  const tryToPlay = (from) => play(from).catch(() => {});

  function show(kind) {
    video.hidden = kind !== "clip";
    if (snapshot) snapshot.hidden = !video.hidden;
    if (video.hidden) video.pause();
    else tryToPlay();
  }

  video.onerror = video.onended = () => tryToPlay(video.currentTime);
  show(snapshot ? "snapshot" : "clip");
  const kinds = [["snapshot", "Snapshot"], ["clip", "Play clip"]];
  return [snapshot, video, snapshot && choice("Show", kinds, "snapshot", show)];
}

export function openEvent(first) {
  const closing = new AbortController();
  const pictures = view(h("div", { class: "media" }), media);
  const details = view(h("div", { class: "details" }), (event) => [
    h("p", {}, summary(event)),
    h("dl", {}, facts(event)),
    h("div", { class: "actions" }, actions(event)),
  ]);
  const close = h("button", { class: "quiet", "aria-label": "Close", onclick: () => dialog.close() }, icon("close"));
  const dialog = h(
    "dialog",
    {
      class: "event-dialog",
      "aria-label": `${sentence(first.type)} at ${place(first)}`,
      onclick: ({ target }) => (target === dialog || target.closest("a[href^='#']")) && dialog.close(),
      onclose: () => (closing.abort(), dialog.remove()),
    },
    h("header", {}, badge(first.type), h("h1", {}, place(first)), close),
    pictures.node,
    details.node,
  );

  function show(event) {
    pictures.update(event.id, Boolean(event.snapshot), Boolean(event.clip));
    details.update(event);
  }

  show(first);
  followEvents(async () => show(await get(`events/${first.id}`)), REFRESH_MS, closing.signal);
  // It lies over the banners.
  onEmergency(() => dialog.close(), closing.signal);
  document.body.append(dialog);
  dialog.showModal();
}
