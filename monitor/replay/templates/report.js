// Each of `points` is [time in the recording, time in the video, smoke area].
const TIME = 0, VIDEO = 1, AREA = 2;
const video = document.querySelector("video");
const timeline = document.getElementById("timeline");

// Converts between the two clocks, which part at gaps and in a time-lapse.
function convert(value, from, to) {
  const next = points.findIndex((point) => point[from] > value);
  if (next <= 0) return points.at(next)[to];
  const [before, after] = points.slice(next - 1, next + 1);
  return before[to] + ((value - before[from]) / (after[from] - before[from])) * (after[to] - before[to]);
}

function show(timeS) {
  const point = points.findLast((each) => each[TIME] <= timeS + 0.02) ?? points[0];
  const cursor = document.getElementById("cursor");
  for (const end of ["x1", "x2"]) cursor.setAttribute(end, `${(100 * timeS) / lengthS}%`);
  document.getElementById("reading").value = `${(100 * point[AREA]).toFixed(2)}%`;
}

function seek(timeS) {
  // Just inside the frame, or rounding shows the one before.
  if (video) video.currentTime = convert(timeS, TIME, VIDEO) + 0.002;
  show(timeS);
}

function scrub(pointer) {
  const { left, width } = timeline.getBoundingClientRect();
  if (pointer.buttons) seek((lengthS * (pointer.clientX - left)) / width);
}

timeline.addEventListener("pointerdown", scrub);
timeline.addEventListener("pointermove", scrub);
video?.addEventListener("timeupdate", () => show(convert(video.currentTime, VIDEO, TIME)));
for (const event of document.querySelectorAll(".event")) {
  event.addEventListener("click", () => {
    seek(Number(event.dataset.time));
    video?.scrollIntoView({ block: "nearest" });
  });
}
seek(Number(document.querySelector(".event:has(.alarm)")?.dataset.time ?? 0));
