// Sliders for the thresholds of a camera or of one of its zones.

import { h } from "./dom.js";

const STEPS = 1000;
// A slider covers the usual range; the number beside it takes any value that the settings do.
const AREA = { unit: "%", scale: 100, least: 0.01, most: 50, valid: { min: 0.0001, max: 99 } };
const SECONDS = { unit: "s", scale: 1, least: 0.5, valid: { min: 0 } };
const SLIDERS = {
  alarm_area: { ...AREA, label: "Alarm at" },
  warning_area: { ...AREA, label: "Warning at" },
  confirm_seconds: { ...SECONDS, label: "Confirm for", most: 300 },
  clear_seconds: { ...SECONDS, label: "Clear after", most: 1800 },
};

/** The thresholds in force, given the layers that state them, the most specific last. */
export function inForce(...layers) {
  const alerts = Object.assign({}, ...layers);
  return { ...alerts, warning_area: alerts.warning_area ?? alerts.alarm_area / 2 };
}

function slider({ label, unit, scale, least, most, valid }, onChange) {
  const set = (value) => onChange(Number((value / scale).toPrecision(10)));
  const range = h("input", {
    type: "range",
    max: STEPS,
    step: 5,
    "aria-label": `${label}, slider`,
    oninput: () => set(Number((least * (most / least) ** (range.value / STEPS)).toPrecision(2))),
  });
  const number = h("input", {
    type: "number",
    step: "any",
    required: true,
    ...valid,
    "aria-label": label,
    oninput: () => number.validity.valid && set(number.valueAsNumber),
    onblur: () => (number.value = shown),
  });
  let shown;
  return {
    node: h("div", { class: "slider" }, h("span", {}, label), number, h("span", { class: "unit" }, unit), range),
    update(value) {
      shown = Number((value * scale).toPrecision(10));
      if (document.activeElement !== number) number.value = shown;
      if (document.activeElement !== range) {
        range.value = (STEPS * Math.log(Math.max(shown, least) / least)) / Math.log(most / least);
      }
    },
  };
}

export function thresholdSliders(onChange) {
  const sliders = Object.entries(SLIDERS).map(([key, kind]) => [key, slider(kind, (value) => onChange(key, value))]);
  return {
    node: h("div", { class: "sliders" }, sliders.map(([, { node }]) => node)),
    update: (alerts) => sliders.forEach(([key, { update }]) => update(alerts[key])),
  };
}
