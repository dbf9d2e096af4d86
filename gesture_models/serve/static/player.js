// The video player that the five TV commands drive.

import { $, clock, element, onFile, percent, toast } from "./dom.js";
import { drawScene, soundtrack } from "./film.js";

// Not from the very start, where going back would show nothing.
const FILM_STARTS_AT = 60;
const video = $("player");

const COMMANDS = new Map([
  ["back_10s", { name: "−10 s", run: () => seek(-10) }],
  ["pause", { name: "Play", run: togglePause }],
  ["forward_10s", { name: "+10 s", run: () => seek(10) }],
  ["volume_down", { name: "Quieter", run: () => changeVolume(-1) }],
  ["volume_up", { name: "Louder", run: () => changeVolume(1) }],
]);

function seek(seconds) {
  video.currentTime = Math.max(0, Math.min(video.currentTime + seconds, (video.duration || 0) - 0.1));
  return seconds > 0 ? "Forward 10 s" : "Back 10 s";
}

function changeVolume(tenths) {
  video.volume = Math.max(0, Math.min(Math.round(video.volume * 10) + tenths, 10)) / 10;
  return `Volume ${percent(video.volume)}`;
}

function togglePause() {
  if (!video.paused) {
    video.pause();
    return "Paused";
  }
  // Browsers allow sound only after a click or a key, and a hand gesture is neither.
  video.muted = !navigator.userActivation.hasBeenActive;
  // A pause that follows at once rejects this, and that is as it should be.
  video.play().catch(() => {});
  return "Playing";
}

function runCommand(command) {
  if (!COMMANDS.has(command)) return;
  $("player-flash").textContent = COMMANDS.get(command).run();
  $("player-flash").animate({ opacity: [1, 1, 0] }, 1100);
}

export function runEvent({ command, kind }) {
  // Play and pause are one command, so a held pose would flick between them.
  if (!(kind === "repeat" && command === "pause")) runCommand(command);
}

export const pausePlayer = () => video.pause();

/** Writes under each button the gestures that press it. */
export function showGestures(models) {
  const pairs = models.flatMap((model) => Object.entries(model.commands));
  for (const [command, { hint }] of COMMANDS) {
    const labels = new Set(pairs.filter((pair) => pair[1] === command).map((pair) => pair[0]));
    hint.textContent = [...labels].join(", ").replaceAll("_", " ") || "no gesture";
  }
  const waking = models.filter((model) => model.wake);
  const gestures = [...new Set(waking.map((model) => model.wake))].join(" or ").replaceAll("_", " ");
  const seconds = Math.max(...waking.map((model) => model.wake_seconds));
  $("wake").textContent = waking.length ? `Show ${gestures} first. Other gestures then count for ${seconds} s.` : "";
  $("wake").hidden = !waking.length;
}

function showState() {
  $("player-time").value = `${clock(video.currentTime)} / ${clock(video.duration || 0)}`;
  $("player-seek").max = Math.floor(video.duration || 0);
  $("player-seek").value = video.currentTime;
  $("player-volume").value = video.muted ? "Click for sound" : `Volume ${percent(video.volume)}`;
  COMMANDS.get("pause").title.textContent = video.paused ? "Play" : "Pause";
}

let nextDrawing;

function drawFilm() {
  cancelAnimationFrame(nextDrawing);
  if ($("film").hidden) return;
  drawScene($("film"), video.currentTime);
  if (!video.paused) nextDrawing = requestAnimationFrame(drawFilm);
}

function load(file) {
  URL.revokeObjectURL(video.src);
  $("film").hidden = Boolean(file);
  video.src = URL.createObjectURL(file ?? soundtrack());
  video.currentTime = file ? 0 : FILM_STARTS_AT;
}

for (const [command, entry] of COMMANDS) {
  entry.title = element("span", {}, entry.name);
  entry.hint = element("small");
  $("remote").append(element("button", { onclick: () => runCommand(command) }, entry.title, entry.hint));
}
for (const name of ["loadedmetadata", "timeupdate", "volumechange", "play", "pause"]) {
  video.addEventListener(name, showState);
}
for (const name of ["loadedmetadata", "seeking", "play"]) video.addEventListener(name, drawFilm);
video.onerror = () => {
  if (!$("film").hidden) return;
  toast("This browser cannot play that file.");
  load();
};
document.addEventListener("click", () => (video.muted = false));
$("player-seek").oninput = ({ target }) => (video.currentTime = target.valueAsNumber);
onFile($("own-video"), load);
video.volume = 0.5;
load();
