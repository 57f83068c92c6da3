// The alarm tone, and the switch for it.

import { onEmergency } from "./alarms.js";
import { h, view } from "./dom.js";
import { icon } from "./icons.js";

// Each is a loop of `seconds` with beeps of [start, length].
const TONES = {
  alarm: { hertz: 950, volume: 0.5, seconds: 2, beeps: [[0, 0.25], [0.4, 0.25], [0.8, 0.25]] },
  lost: { hertz: 440, volume: 0.3, seconds: 10, beeps: [[5, 0.15], [5.25, 0.15]] },
};
const FADE_S = 0.01;

const audio = new AudioContext();
let muted = false;
let wanted = null;
let playing = null;

// The audio thread loops it: timers all but stop in a tab that is out of sight.
function loop({ hertz, volume, seconds, beeps }) {
  const rate = audio.sampleRate;
  const buffer = audio.createBuffer(1, seconds * rate, rate);
  const samples = buffer.getChannelData(0);
  for (const [start, length] of beeps) {
    for (let index = 0; index < length * rate; index++) {
      const time = index / rate;
      const fade = Math.min(1, time / FADE_S, (length - time) / FADE_S);
      samples[Math.round(start * rate) + index] = volume * fade * Math.sin(2 * Math.PI * hertz * time);
    }
  }
  const source = new AudioBufferSourceNode(audio, { buffer, loop: true });
  source.connect(audio.destination);
  source.start();
  return source;
}

/** Play "alarm", "lost", or nothing. */
export function setTone(name) {
  wanted = name;
  const next = muted ? null : name;
  if (next === (playing?.name ?? null)) return;
  playing?.source.stop();
  playing = next && { name: next, source: loop(TONES[next]) };
}

export function soundSwitch() {
  const button = view(h("button", { class: "quiet sound", onclick: toggle }), (label, on) => [
    icon(on ? "sound" : "muted"),
    h("span", {}, label),
  ]);
  let blockedAtPress = false;

  function show() {
    const blocked = audio.state !== "running";
    const on = !blocked && !muted;
    button.update(blocked ? "Turn sound on" : muted ? "Silenced" : "Sound on", on);
    button.node.classList.toggle("off", !on);
  }

  function toggle() {
    mute(!blockedAtPress && !muted);
  }

  function mute(on) {
    muted = on;
    setTone(wanted);
    show();
  }

  // Browsers keep a page silent until it has been touched.
  for (const touch of ["pointerdown", "keydown"]) {
    addEventListener(touch, () => (blockedAtPress = audio.state !== "running"), true);
  }
  for (const touch of ["click", "keyup"]) addEventListener(touch, () => audio.resume(), true);
  // As on a fire panel, silence holds only until the next alarm.
  onEmergency(() => mute(false));
  audio.onstatechange = show;
  show();
  return button.node;
}
