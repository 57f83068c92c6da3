// The history chart, with what the saved and the proposed thresholds make of it.

import { call } from "./api.js";
import { h, repeat } from "./dom.js";
import { count } from "./format.js";
import { SPANS, historyCard } from "./history.js";

const LONGEST_S = 86400;
const REFRESH_MS = 5000;

function outcome(changes) {
  const times = (level) => changes.filter((change) => change[1] === level).length;
  return `${count(times("alarm"), "alarm")} and ${count(times("warning"), "warning")}`;
}

export function whatIfCard(camera, signal) {
  const verdict = h("p", { class: "what-if", role: "status" });
  let stretch;
  let alerts;
  let answered = { until: 0 };

  const reload = repeat(
    async () => {
      const question = JSON.stringify([stretch, alerts]);
      if (!stretch || (question === answered.question && Date.now() < answered.until)) return;
      // A day can take seconds, and the last verdict is of other thresholds.
      if (question !== answered.question) verdict.ariaBusy = "true";
      const { saved, proposed, thinned } = await call("POST", "what-if", { camera, ...stretch }, alerts);
      answered = { question, until: Date.now() + stretch.seconds * 2 };
      verdict.ariaBusy = null;
      history.plot.update({ lanes: [["saved", saved], ["new", proposed]] });
      verdict.replaceChildren(
        `These thresholds would have given ${thinned ? "about " : ""}`,
        h("strong", {}, outcome(proposed)),
        `; the saved ones, ${outcome(saved)}.`,
      );
    },
    REFRESH_MS,
    signal,
  );

  const spans = SPANS.filter(([seconds]) => seconds <= LONGEST_S);
  const history = historyCard(camera, spans, signal, (loaded) => ((stretch = loaded), reload()));
  const caveat = "It replays recorded areas, so new zones and another sensitivity do not show in it.";
  history.node.append(verdict, h("p", { class: "hint" }, caveat));
  return {
    node: history.node,
    update(zone, thresholds) {
      alerts = thresholds;
      history.showZone(zone);
      history.plot.update({ thresholds });
      reload();
    },
  };
}
