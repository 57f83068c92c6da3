// Which cameras are in alarm, and which of those still call for attention.

import { place } from "./format.js";
import { onStatus } from "./live.js";

/** The ringing ones come first. `unseen` holds the ids of alarms that nobody has acknowledged. */
export function alarmsIn({ cameras, open_events }) {
  return cameras
    .filter((camera) => camera.state === "alarm")
    .map(({ name, snoozed_until }) => {
      const events = open_events.filter((event) => event.camera === name && event.type === "alarm");
      const unseen = events.filter((event) => !event.acknowledged).map((event) => event.id);
      // The state can be a moment ahead of its event.
      const ringing = !snoozed_until && (unseen.length > 0 || !events.length);
      const places = events.length ? events.map(place) : [name];
      return { name, places, since: events[0]?.time, unseen, ringing };
    })
    .sort((one, other) => other.ringing - one.ringing);
}

/** Call `listener` when a camera starts ringing, or the monitor is lost. */
export function onEmergency(listener, signal) {
  let before;
  onStatus((status) => {
    const ringing = alarmsIn(status).filter((alarm) => alarm.ringing);
    const now = status.link === "up" ? ringing.map((alarm) => alarm.name) : [null];
    if (before && now.some((name) => !before.includes(name))) listener();
    before = now;
  }, signal);
}
