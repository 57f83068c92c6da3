// Events as rows, for the events view and for the short lists beside the pictures.

import { address, get } from "./api.js";
import { h, keyedList, view } from "./dom.js";
import { openEvent, summary } from "./event_dialog.js";
import { moment, place } from "./format.js";
import { icon } from "./icons.js";
import { acknowledge, followEvents, needsAcknowledging } from "./review.js";
import { badge, button, card, empty } from "./widgets.js";

const RECENT = 20;
export const REFRESH_MS = 4000;

function verdict(event) {
  if (event.false_alarm) return h("span", { class: "verdict" }, icon("flag"), h("span", {}, "False alarm"));
  if (event.acknowledged) return h("span", { class: "verdict" }, icon("check"), h("span", {}, "Acknowledged"));
  return needsAcknowledging(event) && button("check", "Acknowledge", () => acknowledge(event.id));
}

/** `when` turns the event's time into text. */
export function eventRow(when) {
  const row = view(h("li", { class: "event" }), (event, time) => [
    h(
      "button",
      { class: "open", onclick: () => openEvent(event) },
      h(
        "span",
        { class: "thumbnail", "data-state": event.type },
        event.snapshot
          ? h("img", { src: `api/events/${event.id}/snapshot`, alt: "", loading: "lazy" })
          : icon(event.type),
      ),
      h("span", { class: "kind" }, badge(event.type)),
      h("span", { class: "place" }, place(event)),
      h("span", { class: "summary" }, summary(event)),
      h("time", { datetime: event.time }, time),
    ),
    h("span", { class: "review" }, verdict(event)),
  ]);
  return { node: row.node, update: (event) => row.update(event, when(event.time)) };
}

export function recentEvents(camera, signal) {
  const list = h("ul", { class: "events brief" });
  const none = empty("Nothing has happened yet");
  const show = keyedList(list, (event) => event.id, () => eventRow(moment));
  none.hidden = true;
  followEvents(
    async () => {
      const { events } = await get("events", { camera, limit: RECENT });
      show(events);
      none.hidden = events.length > 0;
    },
    REFRESH_MS,
    signal,
  );
  const all = h("a", { href: address("#/events", { camera }) }, "See all");
  const node = card(["Recent events", all], list, none);
  node.classList.add("recent");
  return node;
}
