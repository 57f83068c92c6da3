// Drawing and reshaping zones on the picture, by mouse, touch or keyboard.

import { fill, h } from "./dom.js";
import { at, outlines } from "./zones.js";

const SNAP = 0.015; // a corner this close to the picture's edge lands on it
const NUDGE = 0.005;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const FEWEST_CORNERS = 3;

const tidy = (value) => Math.min(1, Math.max(0, Number(value.toFixed(3))));

/**
 * Edits `draft.zones` in place. `draft.selected` is the zone with handles, and `draft.drawing`
 * says that clicks add corners to it. `changed` is called after each change.
 */
export function zoneEditor(draft, changed) {
  const node = h("div", { class: "zones editing", onclick: addCorner, onpointermove: move });
  let dragging = null;
  for (const end of ["pointerup", "pointercancel"]) node.addEventListener(end, () => (dragging = null));

  function position({ clientX, clientY }) {
    const box = node.getBoundingClientRect();
    return [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
  }

  const corner = (event) => position(event).map((v) => (v < SNAP ? 0 : v > 1 - SNAP ? 1 : tidy(v)));

  function addCorner(event) {
    if (!draft.drawing || event.target.closest(".handle")) return;
    draft.selected.polygon.push(corner(event));
    changed();
  }

  function drag(event, onMove) {
    // Captured here and not on the handle, which is replaced at every redraw.
    node.setPointerCapture(event.pointerId);
    dragging = onMove;
  }

  function move(event) {
    if (!dragging) return;
    dragging(event);
    changed();
  }

  function grabZone(zone, start) {
    if (draft.drawing) return;
    if (zone === draft.selected) {
      const [from, corners] = [position(start), zone.polygon];
      drag(start, (event) => {
        const shift = position(event).map((value, axis) => {
          const values = corners.map((point) => point[axis]);
          return Math.min(1 - Math.max(...values), Math.max(-Math.min(...values), value - from[axis]));
        });
        zone.polygon = corners.map((point) => point.map((value, axis) => tidy(value + shift[axis])));
      });
    } else {
      draft.selected = zone;
      changed();
    }
  }

  function finish() {
    if (draft.selected.polygon.length < FEWEST_CORNERS) return;
    draft.drawing = false;
    changed();
  }

  function handles({ polygon }) {
    const dragCorner = (event, index) => drag(event, (moved) => (polygon[index] = corner(moved)));
    const remove = (event, index) => {
      event.preventDefault();
      if (polygon.length > FEWEST_CORNERS) polygon.splice(index, 1);
    };
    const cornerHandle = (index) =>
      h("button", {
        class: "handle corner",
        "aria-label": `Corner ${index + 1}`,
        onclick: () => draft.drawing && finish(),
        onpointerdown: (event) => draft.drawing || event.button || dragCorner(event, index),
        oncontextmenu: (event) => (remove(event, index), changed()),
        onkeydown(event) {
          const arrow = ARROWS[event.key];
          if (arrow) polygon[index] = polygon[index].map((value, axis) => tidy(value + NUDGE * arrow[axis]));
          else if (event.key === "Delete") remove(event, index);
          else return;
          event.preventDefault();
          changed();
          node.querySelectorAll(".corner")[index]?.focus();
        },
      });
    const sideHandle = (point, index) => {
      const middle = point.map((value, axis) => tidy((value + polygon[(index + 1) % polygon.length][axis]) / 2));
      function onpointerdown(event) {
        polygon.splice(index + 1, 0, middle);
        dragCorner(event, index + 1);
        changed();
      }
      return at(h("span", { class: "handle side", title: "Drag to add a corner", onpointerdown }), middle);
    };
    return [!draft.drawing && polygon.map(sideHandle), polygon.map((point, index) => at(cornerHandle(index), point))];
  }

  return {
    node,
    finish,
    update() {
      node.classList.toggle("drawing", draft.drawing);
      fill(node, outlines(draft.zones, draft.selected, grabZone), draft.selected && handles(draft.selected));
    },
  };
}
