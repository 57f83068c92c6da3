// A camera's live picture, veiled whenever it is not live.

import { h, view } from "./dom.js";
import { sentence } from "./format.js";
import { icon } from "./icons.js";
import { livePicture } from "./pictures.js";

function whyNotLive({ state, fault, area, wasInAlarm }) {
  if (state === "unknown") return ["unknown", wasInAlarm ? "Was in alarm when contact was lost" : "No contact"];
  if (fault) return ["fault", sentence(fault)];
  // An alarm that outlasts a restart has no picture at first.
  return sees({ state, fault, area }) ? [] : ["connecting", "Waiting for a picture"];
}

export function screen(name, ...layers) {
  const veil = view(h("div", { class: "veil" }), (kind, why) => kind && [icon(kind), h("p", { title: why }, why)]);
  const node = h("div", { class: "screen" }, livePicture(name), veil.node, layers);
  return {
    node,
    update(camera) {
      veil.update(...whyNotLive(camera));
      node.dataset.state = camera.state;
      if (camera.size) node.style.setProperty("--shape", camera.size[0] / camera.size[1]);
    },
  };
}

/** Smoke area as a bar, on which the alarm threshold lies half way. */
export function meter() {
  const node = h("div", { class: "meter", "aria-hidden": "true" }, h("div"));
  return {
    node,
    update(zones) {
      const fullest = Math.max(0, ...zones.map((zone) => zone.area / zone.alarm_area));
      node.style.setProperty("--filled", Math.min(fullest / 2, 1));
    },
  };
}

/** Whether the camera's areas are of the present. */
export function sees({ state, fault, area }) {
  return area != null && !fault && state !== "connecting";
}
