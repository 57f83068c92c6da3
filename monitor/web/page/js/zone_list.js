// The tuning view's list of zones: adding, naming and removing them.

import { fill, h, view } from "./dom.js";
import { icon } from "./icons.js";
import { button, card } from "./widgets.js";

export function zoneList(draft, changed, finishDrawing) {
  function add(kind) {
    const taken = new Set(draft.zones.map((zone) => zone.name));
    let number = 1;
    while (taken.has(`${kind}-${number}`)) number++;
    draft.selected = { kind, name: `${kind}-${number}`, polygon: [], alerts: {} };
    draft.zones.push(draft.selected);
    draft.drawing = true;
    changed();
    document.querySelector(".stage").scrollIntoView({ block: "nearest" });
  }

  function select(zone) {
    if (draft.drawing || zone === draft.selected) return;
    draft.selected = zone;
    changed();
  }

  function remove(zone) {
    draft.zones = draft.zones.filter((other) => other !== zone);
    if (zone === draft.selected) Object.assign(draft, { selected: null, drawing: false });
    changed();
  }

  function row(zone) {
    const name = h("input", {
      value: zone.name,
      maxlength: 100,
      "aria-label": "Zone name",
      oninput: () => ((zone.name = name.value.trim()), changed()),
      onfocus: () => select(zone),
    });
    const kind = h("span", { class: `zone-kind ${zone.kind}`, onclick: () => select(zone) }, zone.kind);
    const removal = h("button", { class: "quiet", "aria-label": "Remove zone", onclick: () => remove(zone) }, icon("remove"));
    return h("li", {}, kind, name, removal);
  }

  const list = h("ul", { class: "zone-list" });
  const controls = view(h("div"), (drawing, selected, watching) => [
    h("p", { class: "hint" }, advice(drawing, selected, watching)),
    h(
      "div",
      { class: "actions" },
      drawing
        ? [button("check", "Finish", finishDrawing, "primary"), button(null, "Cancel", () => remove(draft.selected))]
        : [button("plus", "Watch zone", () => add("watch")), button("plus", "Ignore zone", () => add("ignore"))],
    ),
  ]);
  let listed = [];
  return {
    node: card("Zones", list, controls.node),
    update() {
      const { zones, selected, drawing } = draft;
      // Rebuilt only when zones come or go, so that typing a name keeps the focus.
      if (zones.length !== listed.length || zones.some((zone, index) => zone !== listed[index])) {
        fill(list, zones.map(row));
        listed = [...zones];
      }
      zones.forEach((zone, index) => list.children[index].classList.toggle("selected", zone === selected));
      controls.update(drawing, Boolean(selected), zones.some((zone) => zone.kind === "watch"));
    },
  };
}

function advice(drawing, selected, watching) {
  if (drawing) return "Click the corners on the picture, then the first one again.";
  const scope = watching ? "Only the watch zones are watched." : "All that is not ignored is watched.";
  return selected ? `${scope} Drag corners or sides to reshape; right-click a corner to remove it.` : scope;
}
