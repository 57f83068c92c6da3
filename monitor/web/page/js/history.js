// The chart with its choice of time span, kept up to date.

import { get } from "./api.js";
import { chart } from "./chart.js";
import { h, repeat } from "./dom.js";
import { WHOLE_VIEW } from "./format.js";
import { card, choice } from "./widgets.js";

export const SPANS = [[60, "1 min"], [600, "10 min"], [3600, "1 hour"], [86400, "1 day"], [604800, "1 week"]];
const POINTS = 600;
const TICK_MS = 1000;

// The span carries over from one camera or view to the next.
let lastSpan = 600;

/** `onLoad` hears of every fresh history; `zone` and `seconds` say what it is of. */
export function historyCard(camera, spans, signal, onLoad = () => {}) {
  const plot = chart();
  const title = h("span", { class: "title" }, "Smoke area");
  let wanted = { seconds: Math.min(lastSpan, spans.at(-1)[0]) };
  let fresh = { until: 0 };

  const reload = repeat(
    async () => {
      const asked = wanted;
      if (asked.zone === undefined || (fresh.asked === asked && Date.now() < fresh.until)) return;
      const history = await get("history", { camera, ...asked, points: POINTS });
      // A long span changes only once a step.
      fresh = { asked, until: Date.now() + Math.min(asked.seconds / POINTS - 1, 30) * 1000 };
      if (asked !== wanted) return;
      plot.update({ history });
      onLoad(asked);
    },
    TICK_MS,
    signal,
  );

  function want(change) {
    wanted = { ...wanted, ...change };
    reload();
  }

  const span = choice("Time span", spans, wanted.seconds, (seconds) => want({ seconds: (lastSpan = seconds) }));
  const node = card([title, span], plot.node);
  node.classList.add("history");
  return {
    node,
    plot,
    showZone(zone) {
      if (zone === wanted.zone) return;
      title.textContent = zone === WHOLE_VIEW ? "Smoke area" : `Smoke area in ${zone}`;
      want({ zone });
    },
  };
}
