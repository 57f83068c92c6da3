// Zones drawn over a picture. Corners are fractions of it, so they fit at any size.

import { h, svg } from "./dom.js";

/** The API's tuning as one list of { kind: "watch" or "ignore", name, polygon, alerts }. */
export function zonesOf({ zones, ignore }) {
  return [
    ...Object.entries(zones).map(([name, zone]) => ({ kind: "watch", name, alerts: {}, ...zone })),
    ...Object.entries(ignore).map(([name, polygon]) => ({ kind: "ignore", name, polygon })),
  ];
}

/** The reverse of `zonesOf`. */
export function zoneSections(zones) {
  const section = (kind, value) =>
    Object.fromEntries(zones.filter((zone) => zone.kind === kind).map((zone) => [zone.name, value(zone)]));
  return {
    zones: section("watch", ({ polygon, alerts }) => (Object.keys(alerts).length ? { polygon, alerts } : { polygon })),
    ignore: section("ignore", ({ polygon }) => polygon),
  };
}

export function at(node, [x, y]) {
  Object.assign(node.style, { left: `${x * 100}%`, top: `${y * 100}%` });
  return node;
}

export function outlines(zones, selected, onSelect) {
  const shapes = zones.map((zone) =>
    svg("polygon", {
      class: `${zone.kind} ${zone === selected ? "selected" : ""}`,
      points: zone.polygon.join(" "),
      onpointerdown: (event) => onSelect?.(zone, event),
    }),
  );
  const labels = zones
    .filter((zone) => zone.polygon.length > 2)
    .map(({ kind, name, polygon }) => {
      // In the top left corner, where it hides the least smoke.
      const [corner] = polygon.toSorted((one, other) => one[0] + one[1] - other[0] - other[1]);
      const label = at(h("span", { class: `zone-name ${kind}` }, kind === "ignore" ? `${name} (ignored)` : name), corner);
      // Moved back by as much as would stick out of the picture.
      const [across, down] = corner.map((value) => (1 - value) * 100);
      label.style.translate = `min(5px, ${across}cqw - 100% - 5px) min(5px, ${down}cqh - 100% - 5px)`;
      return label;
    });
  return [svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" }, shapes), labels];
}
