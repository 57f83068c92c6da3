// Numbers and times as people read them.

export const WHOLE_VIEW = "all";

export function percent(fraction, digits = 2) {
  return `${Number((fraction * 100).toPrecision(digits))}%`;
}

/** A threshold as it was typed; only readings are rounded. */
export const exactPercent = (fraction) => percent(fraction, 6);

export function count(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

export function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

const formatter = (options) => {
  const { format } = new Intl.DateTimeFormat(undefined, options);
  return (time) => format(new Date(time));
};
export const clock = formatter({ timeStyle: "medium" });
export const shortClock = formatter({ timeStyle: "short" });
export const day = formatter({ dateStyle: "full" });
export const shortDay = formatter({ month: "short", day: "numeric" });

/** The time of day, and the date too if it is not today's. */
export function moment(time, ofDay = clock) {
  return day(time) === day(Date.now()) ? ofDay(time) : `${shortDay(time)}, ${shortClock(time)}`;
}

export function place({ camera, zone }) {
  return zone === WHOLE_VIEW ? camera : `${camera} · ${zone}`;
}

export const byName = new Intl.Collator(undefined, { numeric: true }).compare;
