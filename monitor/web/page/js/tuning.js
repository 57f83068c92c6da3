// Tuning one camera. Nothing changes until it is saved to the settings file.

import { address, call, get } from "./api.js";
import { cameraPage } from "./camera.js";
import { fill, h, repeat, view } from "./dom.js";
import { WHOLE_VIEW, sentence } from "./format.js";
import { screen } from "./screen.js";
import { inForce, thresholdSliders } from "./thresholds.js";
import { whatIfCard } from "./what_if.js";
import { button, card, choice, toast } from "./widgets.js";
import { zoneEditor } from "./zone_editor.js";
import { zoneList } from "./zone_list.js";
import { zoneSections, zonesOf } from "./zones.js";

const SENSITIVITIES = ["low", "normal", "high"].map((value) => [value, sentence(value)]);
const REFRESH_MS = 5000;

// Unsaved work by camera. It outlasts a look at another view, such as an alarm's.
const unsaved = new Map();
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());

function draftOf(saved) {
  const { detection, alerts, ...sections } = structuredClone(saved.tuning);
  return { saved, detection, alerts, zones: zonesOf(sections), selected: null, drawing: false };
}

function tuningOf({ detection, alerts, zones }) {
  return { detection, alerts, ...zoneSections(zones) };
}

function checkNames(zones) {
  const names = new Set(zones.map(({ kind, name }) => `${kind} ${name}`));
  if (zones.some((zone) => !zone.name)) throw new Error("Give every zone a name");
  if (names.size < zones.length) throw new Error("Two zones have the same name");
}

export function tuningView(query, signal) {
  const camera = query.get("name") ?? "";
  const draft = { zones: [], ...unsaved.get(camera) };
  const editor = zoneEditor(draft, changed);
  const list = zoneList(draft, changed, editor.finish);
  const sliders = thresholdSliders(setThreshold);
  const whatIf = whatIfCard(camera, signal);
  const sensitivity = h("div");
  const scope = view(h("div", { class: "scope" }), (zone, own, any) => [
    zone !== null && h("p", { class: "hint" }, `For ${zone} alone.`),
    own && button(null, "Use the camera's", () => ((draft.selected.alerts = {}), changed()), "quiet"),
    zone !== null && button(null, "All zones", () => ((draft.selected = null), changed()), "quiet"),
    zone === null && any && h("p", { class: "hint" }, "For every zone that has none of its own."),
  ]);
  const discard = button(null, "Discard", load);
  const save = button("check", "Save", store, "primary");
  const side = h("div", { class: "stack" }, list.node, card("Thresholds", scope.node, sliders.node), card("Sensitivity", sensitivity));
  const note = h("p", { class: "hint" });

  const tunedZone = () => (draft.selected?.kind === "watch" ? draft.selected : null);
  const thresholds = (zone) => inForce(draft.saved.defaults, draft.alerts, zone?.alerts);

  function setThreshold(key, value) {
    const zone = tunedZone();
    const stated = (zone ?? draft).alerts;
    stated[key] = value;
    // The warning comes first, so the one that is moved pushes the other along.
    const { warning_area, alarm_area } = thresholds(zone);
    if (warning_area > alarm_area) stated[key === "alarm_area" ? "warning_area" : "alarm_area"] = value;
    changed();
  }

  function changed() {
    const zone = tunedZone();
    const { tuning, file } = draft.saved;
    const dirty = JSON.stringify(tuningOf(draft)) !== JSON.stringify(tuningOf(draftOf(draft.saved)));
    if (dirty) unsaved.set(camera, draft);
    else unsaved.delete(camera);
    editor.update();
    list.update();
    sliders.update(thresholds(zone));
    const watched = draft.zones.filter(({ kind }) => kind === "watch");
    scope.update(zone?.name ?? null, Object.keys(zone?.alerts ?? {}).length > 0, watched.length > 0);
    // Only saved zones have a history.
    const recorded = Object.keys(tuning.zones);
    const charted = recorded.includes(zone?.name) ? zone.name : (recorded[0] ?? WHOLE_VIEW);
    whatIf.update(charted, thresholds(zone ?? watched.find(({ name }) => name === charted)));
    discard.disabled = !dirty;
    save.disabled = !dirty || draft.drawing || !file;
    if (!file) note.textContent = "Started without a settings file, so nothing can be saved";
    else note.textContent = dirty ? `Not yet saved to ${file}` : `As in ${file}`;
    side.inert = false;
  }

  function begin() {
    const choose = (value) => ((draft.detection = { sensitivity: value }), changed());
    fill(sensitivity, choice("Sensitivity", SENSITIVITIES, draft.detection.sensitivity, choose));
    changed();
  }

  async function load() {
    Object.assign(draft, draftOf(await get("tuning", { camera })));
    begin();
  }

  async function store() {
    checkNames(draft.zones);
    await call("PATCH", "tuning", { camera, revision: draft.saved.revision }, tuningOf(draft));
    await load();
    toast(`Saved to ${draft.saved.file}, and in force now`);
  }

  // An untouched draft follows the file when that is edited by hand.
  async function follow() {
    const saved = await get("tuning", { camera });
    if (unsaved.has(camera) || saved.revision === draft.saved?.revision) return;
    Object.assign(draft, draftOf(saved));
    begin();
  }

  side.inert = discard.disabled = save.disabled = true;
  if (draft.saved) begin();
  repeat(follow, REFRESH_MS, signal);
  const parts = { actions: [note, discard, save], history: whatIf.node, side };
  return cameraPage(camera, address("#/camera", { name: camera }), screen(camera, editor.node), parts, signal);
}
