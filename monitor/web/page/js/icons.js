import { svg } from "./dom.js";

const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";
const SPEAKER = "M4 9.5v5h3.5L12 18.5v-13L7.5 9.5z";
const PATHS = {
  clear: `${RING}M8 12.5l2.7 2.7L16 9.5`,
  warning: "M12 4 2.8 19.5h18.4zM12 10v4.5M12 17v.1",
  alarm: "M12 2.5c.5 4 6.5 6.5 6.5 12a6.5 6.5 0 0 1-13 0c0-2.2 1-3.7 2.3-5 .3 1.5 1 2.3 2 2.5C9.5 8.5 10 5 12 2.5z",
  fault: "M3 3l18 18M9.5 6H14a2 2 0 0 1 2 2v2.5L21 8v8.5M16 16a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V8a2 2 0 0 1 2-2h1",
  restored: "M5 6h9a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V8a2 2 0 0 1 2-2zM16 10.5 21 8v8l-5-2.5",
  connecting: `${RING}M8 12h.1M12 12h.1M16 12h.1`,
  unknown: `${RING}M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.7M12 16.7v.1`,
  wall: "M4 4h7v7H4zM13 4h7v7h-7zM4 13h7v7H4zM13 13h7v7h-7z",
  events: `${RING}M12 7.5V12l3 2`,
  sound: `${SPEAKER}M15.5 9a4.2 4.2 0 0 1 0 6M18 6.5a7.8 7.8 0 0 1 0 11`,
  muted: `${SPEAKER}M16 9.5l5 5M21 9.5l-5 5`,
  snoozed: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z",
  tune: "M4 7h9M17 7h3M15 4.5v5M4 17h3M11 17h9M9 14.5v5",
  overlay: "M12 4 3 9l9 5 9-5zM3 14.5l9 5 9-5",
  back: "M14.5 5.5 8 12l6.5 6.5",
  check: "M5 12.5l4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6 6 18",
  plus: "M12 5v14M5 12h14",
  flag: "M6 21V4h12l-3 4.5 3 4.5H6",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  remove: "M4.5 7h15M9.5 7V4.5h5V7M6.5 7l1 13h9l1-13",
  leave: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
};

export function icon(name) {
  const attributes = { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: PATHS[name] }));
}
