// Starts the page, and shows the view that the address names.

import { cameraView } from "./camera.js";
import { fill, h } from "./dom.js";
import { eventsView } from "./events.js";
import { onStatus, reconnect, status } from "./live.js";
import { shell } from "./shell.js";
import { signInView } from "./sign_in.js";
import { tuningView } from "./tuning.js";
import { wallView } from "./wall.js";

const VIEWS = { "#/camera": cameraView, "#/tune": tuningView, "#/events": eventsView };

const main = h("main");
let leaving = new AbortController();
let admitted = null;

function show() {
  leaving.abort();
  leaving = new AbortController();
  const [path, query] = location.hash.split("?");
  const open = admitted ? (VIEWS[path] ?? wallView) : signInView;
  fill(main, open(new URLSearchParams(query), leaving.signal));
  main.scrollTop = 0;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = (link.hash === "#/events") === (path === "#/events") ? "page" : null;
  }
}

document.body.append(...shell(), main);
addEventListener("hashchange", () => admitted !== null && show());
onStatus(() => {
  const now = { up: true, "signed-out": false }[status.link] ?? admitted;
  if (now === admitted) return;
  admitted = now;
  // After this round of listeners, which the new view's own would otherwise join.
  queueMicrotask(show);
});
reconnect();
