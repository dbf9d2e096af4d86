// The Live view: the camera or a dropped file, with what the models make of it.

import { contentOf, path, request, send, service } from "./api.js";
import { camera, fromBase64 } from "./camera.js";
import { $, element, onFile, percent, pill, setNote, setText, toast, versionOf } from "./dom.js";
import { pausePlayer, runEvent, showGestures } from "./player.js";
import { resetScores, showScores } from "./scores.js";
import { streamFrames } from "./stream.js";

const MOST_EVENTS = 200;
const stage = $("live-stage");
const overlay = $("overlay");
const video = camera.showIn(stage, "You can also drop a picture or clip here.");
const view = () => $("filter").querySelector(":checked").value;
const showProblem = (text) => setNote($("live-problem"), text, "bad");

let isOpen = false;
let file = null;
let endStream = null;
let answerTimes = [];
// Raised whenever the input changes, so that a late answer about the old one is not drawn.
let turn = 0;

function draw([width, height], picture, hands) {
  if (overlay.width !== width || overlay.height !== height) [overlay.width, overlay.height] = [width, height];
  const pen = overlay.getContext("2d");
  pen.clearRect(0, 0, width, height);
  if (picture) pen.drawImage(picture, 0, 0, width, height);
  picture?.close();
  for (const { landmarks, box } of hands) {
    const thickness = Math.max(box[2] - box[0], box[3] - box[1], width / 6) / 80;
    Object.assign(pen, { lineWidth: thickness, lineCap: "round", fillStyle: "#12d6a0" });
    pen.strokeStyle = view() === "binary" ? "#12d6a0" : "#fff";
    pen.beginPath();
    for (const [start, end] of service.bones) {
      pen.moveTo(...landmarks[start]);
      pen.lineTo(...landmarks[end]);
    }
    pen.stroke();
    for (const point of landmarks) {
      pen.beginPath();
      pen.arc(...point, 1.7 * thickness, 0, 2 * Math.PI);
      pen.fill();
    }
  }
}

function show(byTask, size, picture) {
  for (const [task, prediction] of Object.entries(byTask)) showScores(task, prediction);
  const predictions = Object.values(byTask);
  const hands = predictions.find((one) => one.hands.length)?.hands ?? [];
  const [surest] = predictions.filter((one) => one.label !== "none").sort((a, b) => b.score - a.score);
  draw(size, picture, hands);
  setText($("seen"), surest ? `${surest.label} ${percent(surest.score)}` : "No gesture");
  $("seen").hidden = false;
}

function logEvent(event) {
  const row = element(
    "li",
    {},
    element("time", {}, new Date().toLocaleTimeString([], { hourCycle: "h23" })),
    element("b", {}, event.label),
    event.kind === "start" ? null : pill(event.kind),
    event.command ? pill(event.command, "good") : null,
    element("span", { className: "grow" }),
    event.hand ? element("small", { title: `At ${event.hand.x}, ${event.hand.y}` }, `${event.hand.handedness} hand ${event.hand.id}`) : null,
    element("small", { title: versionOf(event) }, `${event.task}${event.version ? `/${event.version}` : ""}`),
    element("small", {}, percent(event.score)),
  );
  $("events").prepend(row);
  $("events").children[MOST_EVENTS]?.remove();
  $("no-events").hidden = true;
}

async function onAnswer(answer) {
  showProblem(answer.error ?? "");
  if (answer.error) return;
  for (const event of answer.events) {
    logEvent(event);
    runEvent(event);
  }
  const [own, now] = [turn, performance.now()];
  const picture = answer.view && (await createImageBitmap(new Blob([fromBase64(answer.view)])));
  if (own !== turn) return;
  show(answer.predictions, answer.size, picture);
  answerTimes = [...answerTimes.filter((time) => now - time < 1000), now];
  setText($("rate"), `${answerTimes.length} fps`);
  $("rate").hidden = false;
}

async function showFile() {
  const own = turn;
  const upload = { body: file, query: { mirrored: camera.mirrored } };
  try {
    // A browser does not know every kind of video by its name, and the service goes by content.
    const shown = await send("POST", path`/v1/views/${view()}`, { body: file });
    const picture = await createImageBitmap(await contentOf(shown));
    const isClip = Number(shown.headers.get("Clip-Seconds")) > 0;
    const models = service.models.filter((model) => isClip || model.input === "stills");
    if (!models.length) throw new Error("No model that reads this kind of file is being served.");
    const answers = await Promise.all(models.map((model) => request("POST", path`/v1/predict/${model.task}`, upload)));
    if (own !== turn) return;
    // The view may have been shrunk, and landmarks are in the file's own pixels.
    const scale = picture.width / answers[0].size[0];
    for (const hand of answers.flatMap((answer) => answer.hands)) {
      hand.landmarks = hand.landmarks.map((point) => point.map((value) => value * scale));
      hand.box = hand.box.map((value) => value * scale);
    }
    show(Object.fromEntries(answers.map((one) => [one.task, one])), [picture.width, picture.height], picture);
  } catch (error) {
    if (own !== turn) return;
    const { name } = file;
    useFile(null);
    toast(`${name} could not be used. ${error.message}`);
  }
}

function useFile(chosen) {
  file = chosen;
  restart();
}

function restart() {
  turn++;
  endStream?.();
  endStream = null;
  draw([1, 1], null, []);
  showProblem("");
  resetScores(service.models);
  $("seen").hidden = $("rate").hidden = true;
  stage.classList.toggle("showing-file", Boolean(file));
  $("camera-switch").textContent = file ? "Back to the camera" : "Turn camera off";
  $("camera-switch").hidden = !file && !camera.stream;
  if (!isOpen) return;
  if (file) showFile();
  else if (camera.stream && service.models.length) {
    const onLost = () => showProblem("The live connection was lost or refused. Trying again.");
    endStream = streamFrames(video, { view, onAnswer, onLost });
  }
}

camera.addEventListener("change", restart);
service.addEventListener("change", () => {
  showGestures(service.models);
  // A running stream follows promotions itself, and a restart would fire a held gesture again.
  if (!endStream) restart();
});
$("filter").onchange = () => file && restart();
$("camera-switch").onclick = () => (file ? useFile(null) : camera.stop());
onFile($("picture"), useFile);

// The whole page takes a drop, or a near miss would make the browser leave it for the file.
document.ondragover = (event) => {
  if (!isOpen) return;
  event.preventDefault();
  stage.classList.add("drop-target");
};
document.ondragleave = () => stage.classList.remove("drop-target");
document.ondrop = (event) => {
  if (!isOpen) return;
  event.preventDefault();
  stage.classList.remove("drop-target");
  if (event.dataTransfer.files.length) useFile(event.dataTransfer.files[0]);
};

export const live = {
  usesCamera: true,
  open() {
    isOpen = true;
    restart();
  },
  close() {
    isOpen = false;
    pausePlayer();
    restart();
  },
};
