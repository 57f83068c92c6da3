// The link to the monitor. Every view draws from `status`, which never outlives that link.

import { get } from "./api.js";

const SILENCE_MS = 3000;
const RETRY_MS = 1000;

const changes = new EventTarget();

/** `link` is "opening", "up", "lost" or "signed-out". */
export let status = { link: "opening", cameras: [], open_events: [], problems: [] };

export function onStatus(listener, signal) {
  changes.addEventListener("status", () => listener(status), { signal });
  listener(status);
}

export function findCamera(name) {
  return status.cameras.find((camera) => camera.name === name);
}

function publish(next) {
  status = next;
  changes.dispatchEvent(new Event("status"));
}

function lose(link) {
  const cameras = status.cameras.map((camera) => ({
    name: camera.name,
    size: camera.size,
    state: "unknown",
    wasInAlarm: camera.wasInAlarm || camera.state === "alarm",
    zones: [],
  }));
  publish({ link, time: status.time, cameras, open_events: [], problems: [] });
}

function connect() {
  const socket = new WebSocket(new URL("api/live", location.href).href.replace(/^http/, "ws"));
  // A pulled cable or a hung monitor closes nothing, so silence counts as loss too.
  let silence = setTimeout(drop, SILENCE_MS);
  let heard = Date.now();
  // Timers stand still while a phone sleeps.
  const woken = () => Date.now() - heard > SILENCE_MS && drop();
  document.addEventListener("visibilitychange", woken);
  socket.onclose = drop;
  socket.onmessage = ({ data }) => {
    clearTimeout(silence);
    silence = setTimeout(drop, SILENCE_MS);
    heard = Date.now();
    socket.send("next");
    publish({ ...JSON.parse(data), link: "up" });
  };

  function drop() {
    clearTimeout(silence);
    document.removeEventListener("visibilitychange", woken);
    socket.onclose = socket.onmessage = null;
    socket.close();
    if (status.link === "up") lose("lost");
    reconnect();
  }
}

/** A browser does not say why a socket was refused, and slows down sockets that keep failing. */
export async function reconnect() {
  const slow = setTimeout(() => lose("lost"), SILENCE_MS);
  try {
    await get("status");
    setTimeout(connect, status.link === "lost" ? RETRY_MS / 4 : 0);
  } catch (error) {
    lose(error.status === 401 ? "signed-out" : "lost");
    setTimeout(reconnect, RETRY_MS);
  } finally {
    clearTimeout(slow);
  }
}
