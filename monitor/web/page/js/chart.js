// Smoke area over time, with its thresholds.

import { fill, h, svg } from "./dom.js";
import { clock, exactPercent, moment, percent, shortClock, shortDay } from "./format.js";

const MARGIN = { left: 46, right: 8, top: 10, bottom: 22 };
const LANE_PX = 20;
const AREA_TICKS = [0.0001, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1];
const TIME_STEPS_S = [10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 10800, 21600, 43200, 86400, 172800];
const LABEL_PX = { across: 70, down: 24 };

/** The stretches that were watched. A slow camera leaves empty steps that are no gap. */
function runsOf({ points, since, until, fps }) {
  const step = (until - since) / points.length;
  const longestPause = Math.max(1.5 * step, 3 / fps, 3);
  const runs = [];
  for (const [time, area] of points) {
    if (area === null) continue;
    const run = runs.at(-1);
    if (run && time - run.at(-1)[0] <= longestPause) run.push([time, area]);
    else runs.push([[time, area]]);
  }
  return runs.map((run) => [...run, [run.at(-1)[0] + step, run.at(-1)[1]]]);
}

function timeAxis({ since, until }, x, width, y) {
  const step = TIME_STEPS_S.find((s) => (s / (until - since)) * width >= LABEL_PX.across) ?? 259200;
  const label = step < 60 ? clock : step < 86400 ? shortClock : shortDay;
  const zone = new Date(until * 1000).getTimezoneOffset() * 60;
  const ticks = [];
  for (let time = Math.ceil((since - zone) / step) * step + zone; time < until; time += step) {
    if (x(time) > x(until) - LABEL_PX.across / 2) break;
    ticks.push(svg("text", { x: x(time), y, "text-anchor": "middle" }, label(time * 1000)));
  }
  return ticks;
}

function areaAxis(top, y, right) {
  let lastY = Infinity;
  return [0, ...AREA_TICKS.filter((area) => area <= top)].map((area) => {
    if (lastY - y(area) < LABEL_PX.down) return null;
    lastY = y(area);
    return [
      svg("line", { class: "rule", x1: MARGIN.left, x2: right, y1: lastY, y2: lastY }),
      svg("text", { x: MARGIN.left - 8, y: lastY + 4, "text-anchor": "end" }, percent(area)),
    ];
  });
}

/** A row of bars for the levels in `changes`, which are [time, level]. */
function lane([name, changes], top, x, { since, until }) {
  const bar = (from, to, kind) =>
    svg("rect", { class: kind, x: x(from), width: Math.max(x(to) - x(from), 2), y: top, height: LANE_PX - 6, rx: 3 });
  const bars = changes.map(([time, level], index) => {
    if (level === "clear") return null;
    const [from, to] = [Math.max(time, since), changes[index + 1]?.[0] ?? until];
    const label = x(to) - x(from) > 56 && svg("text", { class: "on-bar", x: x(from) + 5, y: top + 11 }, level);
    return to > since && [bar(from, to, `level ${level}`), label];
  });
  const title = svg("text", { x: MARGIN.left - 8, y: top + 11, "text-anchor": "end" }, name);
  return [bar(since, until, "lane"), bars, title];
}

export function chart() {
  const drawing = svg("svg", { role: "img", "aria-label": "Smoke area over time" });
  const node = h("div", { class: "chart", onpointermove: point, onpointerleave: point }, drawing);
  let shown = {};
  let pointerX = null;

  function point(event) {
    pointerX = event.type === "pointerleave" ? null : event.clientX - node.getBoundingClientRect().left;
    draw();
  }

  function draw() {
    const { history, thresholds, lanes = [] } = shown;
    if (!history || !thresholds || !node.clientWidth) return;
    const { since, until, points } = history;
    const right = node.clientWidth - MARGIN.right;
    const floor = node.clientHeight - MARGIN.bottom - (lanes.length && lanes.length * LANE_PX + 6);
    const top = Math.min(1, 1.15 * Math.max(2 * thresholds.alarm_area, ...points.map(([, area]) => area)));
    const x = (time) => MARGIN.left + ((time - since) / (until - since)) * (right - MARGIN.left);
    // A square-root scale keeps a threshold of 1% legible under a peak of 50%.
    const y = (area) => floor - Math.sqrt(area / top) * (floor - MARGIN.top);

    const curves = runsOf(history).map((run) => {
      const line = run.map(([time, area]) => `${x(time).toFixed(1)},${y(area).toFixed(1)}`).join(" ");
      const [from, to] = [x(run[0][0]), x(run.at(-1)[0])];
      return [
        svg("rect", { class: "watched", x: from, width: to - from, y: MARGIN.top, height: floor - MARGIN.top }),
        svg("polygon", { class: "under", points: `${from},${floor} ${line} ${to},${floor}` }),
        svg("polyline", { class: "curve", points: line }),
      ];
    });
    const threshold = (level, area, shift) => [
      svg("line", { class: `threshold ${level}`, x1: MARGIN.left, x2: right, y1: y(area), y2: y(area) }),
      svg("text", { class: `named ${level}`, x: MARGIN.left + 6, y: y(area) + shift }, `${level} ${exactPercent(area)}`),
    ];
    const pointed = points[Math.floor(((pointerX - MARGIN.left) / (right - MARGIN.left)) * points.length)];
    const onLeft = pointerX < right / 2;
    const readout = pointed && [
      svg("line", { class: "cursor", x1: pointerX, x2: pointerX, y1: MARGIN.top, y2: floor }),
      svg(
        "text",
        { class: "named", x: pointerX + (onLeft ? 8 : -8), y: 22, "text-anchor": onLeft ? "start" : "end" },
        `${moment(pointed[0] * 1000)} · ${pointed[1] === null ? "no picture" : percent(pointed[1])}`,
      ),
    ];
    fill(
      drawing,
      curves,
      !curves.length && svg("text", { x: right, y: MARGIN.top + 4, "text-anchor": "end" }, "No readings in this time"),
      areaAxis(top, y, right),
      timeAxis(history, x, right - MARGIN.left, node.clientHeight - 5),
      threshold("warning", thresholds.warning_area, 13),
      threshold("alarm", thresholds.alarm_area, -5),
      lanes.map((levels, index) => lane(levels, floor + 10 + index * LANE_PX, x, history)),
      readout,
    );
  }

  new ResizeObserver(draw).observe(node);
  return {
    node,
    /** Takes any of `history`, `thresholds` and `lanes`. */
    update(values) {
      shown = { ...shown, ...values };
      draw();
    },
  };
}
