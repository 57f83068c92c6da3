// The live wall: every camera, the most urgent first.

import { alarmsIn, onEmergency } from "./alarms.js";
import { address } from "./api.js";
import { h, keyedList, setText, view } from "./dom.js";
import { recentEvents } from "./event_list.js";
import { moment, percent, shortClock } from "./format.js";
import { onStatus } from "./live.js";
import { screen, sees } from "./screen.js";
import { badge } from "./widgets.js";

const URGENCY = { alarm: 3, warning: 2, fault: 1 };
const SHAPE = 16 / 9;
const GAP_PX = 8;
const NARROWEST_PX = 160;
const MOST_ENLARGED = 3;

function tile({ name }) {
  const marks = view(h("div", { class: "marks" }), (state, snoozedUntil) => [
    badge(state),
    snoozedUntil && badge("snoozed", `Snoozed to ${moment(snoozedUntil, shortClock)}`),
  ]);
  const area = h("span", { class: "area" });
  const caption = h("div", { class: "caption" }, h("span", { class: "name", title: name }, name), area);
  const picture = screen(name, marks.node, caption);
  const node = h("a", { class: "tile", href: address("#/camera", { name }) }, picture.node);
  return {
    node,
    update(camera) {
      picture.update(camera);
      marks.update(camera.state, camera.snoozed_until);
      setText(area, sees(camera) ? `${percent(camera.area)} smoke` : "");
      node.dataset.state = camera.state;
    },
  };
}

/** The fewest columns in which `cells` need no scrolling, and how wide the wall then is. */
function layout(cells, width, height) {
  const most = Math.max(1, Math.floor((width + GAP_PX) / (NARROWEST_PX + GAP_PX)));
  let best = { columns: Math.min(most, cells), tile: 0 };
  for (let columns = 1; columns <= Math.min(most, cells); columns++) {
    const rows = Math.ceil(cells / columns);
    const across = (width - GAP_PX * (columns - 1)) / columns;
    const tile = Math.min(across, ((height - GAP_PX * (rows - 1)) / rows) * SHAPE);
    if (tile >= NARROWEST_PX && tile > best.tile) best = { columns, tile };
  }
  const fitted = best.columns * (best.tile + GAP_PX) - GAP_PX;
  return { columns: best.columns, width: best.tile && most > 2 ? fitted : width };
}

export function wallView(_, signal) {
  const main = document.querySelector("main");
  const grid = h("div", { class: "wall" });
  const room = h("div", { class: "wall-room" }, grid);
  const showTiles = keyedList(grid, (camera) => camera.name, tile);
  let cells = 0;

  function fit() {
    // Not the room's own height, which follows the tiles where the events lie below them.
    const { columns, width } = layout(cells || 1, room.clientWidth, main.clientHeight - 4 * GAP_PX);
    grid.style.setProperty("--columns", columns);
    grid.style.setProperty("max-width", `${Math.floor(width)}px`);
    grid.classList.toggle("one-column", columns === 1);
  }

  const resizing = new ResizeObserver(() => requestAnimationFrame(fit));
  resizing.observe(room);
  resizing.observe(main);
  signal.addEventListener("abort", () => resizing.disconnect());
  onStatus((status) => {
    const { cameras } = status;
    const alarms = alarmsIn(status);
    const ringing = ({ name }) => alarms.some((alarm) => alarm.ringing && alarm.name === name);
    const urgency = (camera) => (URGENCY[camera.wasInAlarm ? "alarm" : camera.state] ?? 0) + ringing(camera);
    showTiles(cameras.toSorted((one, other) => urgency(other) - urgency(one)));
    const enlarged = cameras.length > 4 && alarms.length <= MOST_ENLARGED;
    grid.classList.toggle("enlarging", enlarged);
    const needed = cameras.length + (enlarged ? 3 * alarms.length : 0);
    if (needed === cells) return;
    cells = needed;
    fit();
  }, signal);
  onEmergency(() => (room.scrollTo(0, 0), main.scrollTo(0, 0)), signal);

  return h("div", { class: "wall-view" }, room, h("aside", {}, recentEvents(null, signal)));
}
