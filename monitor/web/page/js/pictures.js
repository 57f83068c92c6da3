// Live pictures for every canvas in sight, in one request at a time however many there are.

import { call } from "./api.js";
import { h, repeat } from "./dom.js";
import { status } from "./live.js";

const ROUND_MS = 120;
const SMALL_PX = 400;
const SMALL_INTERVAL_MS = 500;
const OUT_OF_DATE_MS = 5000;

const feeds = new WeakMap();

export function livePicture(camera) {
  const canvas = h("canvas", { class: "live", role: "img", "aria-label": `Picture of ${camera}` });
  feeds.set(canvas, { camera, after: null, checked: -Infinity });
  return canvas;
}

function due(canvas) {
  const box = canvas.getBoundingClientRect();
  if (!box.width || box.bottom < 0 || box.top > innerHeight) return [];
  const feed = feeds.get(canvas);
  if (box.width < SMALL_PX && performance.now() - feed.checked < SMALL_INTERVAL_MS) return [];
  const size = Math.round(Math.max(box.width, box.height) * Math.min(devicePixelRatio, 2));
  const mask = !canvas.closest(".bare");
  return [{ canvas, feed, wanted: { camera: feed.camera, size, mask, after: feed.after } }];
}

async function paint({ canvas, feed }, jpeg) {
  const bitmap = await createImageBitmap(jpeg);
  if (canvas.width !== bitmap.width || canvas.height !== bitmap.height) {
    Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
  }
  canvas.getContext("bitmaprenderer").transferFromImageBitmap(bitmap);
  canvas.dataset.picture = feed.after = jpeg.name;
}

async function round() {
  const jobs = status.link === "up" ? [...document.querySelectorAll("canvas.live")].flatMap(due) : [];
  if (!jobs.length) return;
  const mark = (late) => jobs.forEach(({ canvas }) => canvas.classList.toggle("late", late));
  const lateness = setTimeout(mark, OUT_OF_DATE_MS, true);
  const parts = await call("POST", "pictures", {}, jobs.map(({ wanted }) => wanted));
  await Promise.all([...(parts ?? [])].map(([index, jpeg]) => paint(jobs[index], jpeg)));
  clearTimeout(lateness);
  mark(false);
  for (const { feed } of jobs) feed.checked = performance.now();
}

repeat(round, ROUND_MS);
