// What an operator does with an event, and news of any change to events.

import { call } from "./api.js";
import { repeat } from "./dom.js";
import { onStatus } from "./live.js";

export const TO_ACKNOWLEDGE = ["alarm", "fault"];

const changes = new EventTarget();

async function change(method, path, body) {
  await call(method, `events/${path}`, {}, body);
  changes.dispatchEvent(new Event("change"));
}

export const acknowledge = (id) => change("POST", `${id}/acknowledge`);
export const markFalse = (id, marked) => change("PUT", `${id}/false-alarm`, { marked });

export function needsAcknowledging(event) {
  return TO_ACKNOWLEDGE.includes(event.type) && !event.acknowledged;
}

/** Run `load` now, whenever events change, and every `ms` for files that arrive late. */
export function followEvents(load, ms, signal) {
  const reload = repeat(load, ms, signal);
  changes.addEventListener("change", reload, { signal });
  let known;
  onStatus((status) => {
    const open = JSON.stringify(status.open_events);
    if (known !== undefined && open !== known) reload();
    known = open;
  }, signal);
  return reload;
}
