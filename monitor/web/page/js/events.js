// The events view: filters, the list by day, and export.

import { address, get } from "./api.js";
import { fill, h, keyedList } from "./dom.js";
import { REFRESH_MS, eventRow } from "./event_list.js";
import { byName, clock, day, sentence } from "./format.js";
import { status } from "./live.js";
import { TO_ACKNOWLEDGE, followEvents } from "./review.js";
import { button, empty, menu } from "./widgets.js";

const PAGE = 50;
const LONGEST_LIST = 1000;
const TYPES = ["alarm", "warning", "fault", "clear", "restored"];
const REVIEWS = {
  open: ["Not acknowledged", { acknowledged: false, type: TO_ACKNOWLEDGE }],
  acknowledged: ["Acknowledged", { acknowledged: true }],
  false: ["False alarms", { false_alarm: true }],
};
const EXPORTS = {
  csv: "Spreadsheet (CSV)",
  jsonl: "JSON Lines",
  clips: "Clip list for evaluate and calibrate",
};

/** The API's filter for the form's values. Days begin at this browser's midnight. */
function filterOf({ camera, type, review, from, to }) {
  const midnight = (date, daysLater) => {
    const time = new Date(`${date}T00:00`);
    time.setDate(time.getDate() + daysLater);
    return time.toJSON();
  };
  const since = from && midnight(from, 0);
  return { camera, since, until: to && midnight(to, 1), ...REVIEWS[review]?.[1], ...(type && { type }) };
}

function filterForm(query, onchange) {
  const field = (label, input) => {
    input.value = query.get(input.name) ?? "";
    return h("label", { class: "field" }, label, input);
  };
  const select = (name, all, options) =>
    h("select", { name }, [["", all], ...options].map(([value, text]) => h("option", { value }, text)));
  const names = new Set([...status.cameras.map((camera) => camera.name), ...query.getAll("camera")]);
  return h(
    "form",
    { class: "filters", onchange },
    field("Camera", select("camera", "All cameras", [...names].sort(byName).map((name) => [name, name]))),
    field("Type", select("type", "All types", TYPES.map((type) => [type, sentence(type)]))),
    field("Review", select("review", "Any", Object.entries(REVIEWS).map(([key, [text]]) => [key, text]))),
    field("From", h("input", { type: "date", name: "from", max: "9999-01-01" })),
    field("To", h("input", { type: "date", name: "to", max: "9999-01-01" })),
  );
}

function dayGroup([title]) {
  const list = h("ul", { class: "events full" });
  const show = keyedList(list, (event) => event.id, () => eventRow(clock));
  return { node: h("section", {}, h("h2", {}, title), list), update: ([, events]) => show(events) };
}

export function eventsView(query, signal) {
  const form = filterForm(query, filterChanged);
  const values = () => Object.fromEntries(new FormData(form));
  const days = h("div", { class: "days" });
  const showDays = keyedList(days, ([title]) => title, dayGroup);
  const none = empty("No events match", "Warnings, alarms and faults are listed here as they happen.");
  const more = button(null, "Show older", showOlder, "older");
  const links = h("div");
  let stretch = { limit: PAGE };
  let next = null;

  async function load() {
    const asked = stretch;
    const page = await get("events", { ...filterOf(values()), ...asked });
    if (asked !== stretch) return;
    const groups = new Map();
    for (const event of page.events) {
      const title = day(event.time);
      groups.set(title, [...(groups.get(title) ?? []), event]);
    }
    showDays([...groups]);
    next = page.next;
    none.hidden = page.events.length > 0;
    more.hidden = next === null;
  }

  function showOlder() {
    const full = stretch.limit >= LONGEST_LIST;
    stretch = full ? { limit: PAGE, before: next } : { ...stretch, limit: stretch.limit + PAGE };
    if (full) days.scrollIntoView();
    reload();
  }

  function showExports() {
    const href = (format) => address("api/events/export", { ...filterOf(values()), format });
    fill(links, Object.entries(EXPORTS).map(([format, text]) => h("a", { href: href(format), download: true }, text)));
  }

  function filterChanged() {
    history.replaceState(null, "", address("#/events", values()));
    stretch = { limit: PAGE };
    showExports();
    reload();
  }

  none.hidden = more.hidden = true;
  showExports();
  const reload = followEvents(load, REFRESH_MS, signal);
  const heading = h("header", { class: "heading" }, h("h1", {}, "Events"), menu("download", "Export", links));
  return h("div", { class: "events-view" }, heading, form, days, none, more);
}
