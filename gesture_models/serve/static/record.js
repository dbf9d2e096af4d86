// The Record view: counting down, and capturing stills or clips.

import { path, request } from "./api.js";
import { camera } from "./camera.js";
import { $, adviceNotes, element, setNote, sleep } from "./dom.js";
import { showGallery } from "./gallery.js";

const STILL_MILLISECONDS = 300;
const CLIP_MILLISECONDS = 2500;
const MOST_MISSES_IN_A_ROW = 30;
const HINTS = {
  stills: "Hold the pose, and slowly turn it and move it about. A picture with no hand in it is passed over.",
  clips: "Perform the gesture once after each countdown. Each clip lasts 2.5 seconds. Left is your own left.",
};

const stage = $("record-stage");
const video = camera.showIn(stage, "To record from a video file, run gestures record.");
const showOutcome = (text, tone) => setNote($("record-outcome"), text, tone);
const options = (values) => [...new Set(values)].map((value) => element("option", { value }));

let tasks = [];
let session = null;
const chosenTask = () => tasks.find((task) => task.name === $("record-task").value);

async function refresh() {
  try {
    tasks = await request("GET", "/v1/tasks");
  } catch (error) {
    return showOutcome(error.message, "bad");
  }
  const chosen = $("record-task").value;
  $("record-task").replaceChildren(
    ...tasks.map(({ name, input }) => new Option(`${name} (${input})`, name, false, name === chosen)),
  );
  showTask();
}

function showTask() {
  const task = chosenTask();
  $("known-labels").replaceChildren(...options(task.labels));
  $("known-people").replaceChildren(...options(tasks.flatMap((one) => one.recordings.map(({ person }) => person))));
  $("record-hint").textContent = HINTS[task.input];
  $("record-advice").replaceChildren(...adviceNotes(task.advice));
  $("to-retrain").hidden = !task.recordings.length;
  showGallery(task, refresh);
}

function showControls() {
  $("record-start").disabled = !camera.stream || Boolean(session);
  $("record-fields").disabled = Boolean(session);
  $("record-stop").hidden = $("record-progress").hidden = !session;
}

function cue(text) {
  $("cue").textContent = text;
  $("cue").hidden = !text;
}

async function countDown(seconds, signal) {
  stage.classList.remove("capturing");
  for (let left = seconds; left > 0 && !signal.aborted; left--) {
    $("countdown").textContent = left;
    await sleep(1000);
  }
  $("countdown").textContent = "";
  stage.classList.add("capturing");
}

async function takeStill(isFirst, signal) {
  await (isFirst ? countDown(3, signal) : sleep(STILL_MILLISECONDS));
  return signal.aborted ? null : camera.grab(video, 0.95);
}

async function takeClip(isFirst, signal) {
  await countDown(isFirst ? 3 : 2, signal);
  if (signal.aborted) return null;
  const recorder = new MediaRecorder(camera.stream, { videoBitsPerSecond: 4_000_000 });
  const clip = new Promise((resolve) => (recorder.ondataavailable = ({ data }) => resolve(data)));
  recorder.start();
  await sleep(CLIP_MILLISECONDS);
  recorder.stop();
  stage.classList.remove("capturing");
  return signal.aborted ? null : clip;
}

async function capture(task, query, wanted, signal) {
  const take = task.input === "clips" ? takeClip : takeStill;
  let [kept, misses] = [0, 0];
  try {
    while (kept < wanted) {
      cue(misses ? "No hand in sight" : `${kept} of ${wanted}`);
      Object.assign($("record-progress"), { max: wanted, value: kept });
      const body = await take(kept + misses === 0, signal);
      if (!body) break;
      try {
        task.recordings.push(await request("POST", path`/v1/tasks/${task.name}/recordings`, { query, body }));
        [kept, misses] = [kept + 1, 0];
        showGallery(task, refresh);
      } catch (error) {
        if (error.code !== "no_hand") throw error;
        if (++misses === MOST_MISSES_IN_A_ROW) throw new Error("No hand was in sight. Come closer, or add light.");
      }
    }
    return [`Kept ${kept} of ${wanted}.${kept ? " Delete any that went wrong, then retrain." : ""}`, kept ? "good" : ""];
  } catch (error) {
    return [`Kept ${kept} of ${wanted}. ${error.message}`, "bad"];
  }
}

$("record-form").onsubmit = async (event) => {
  event.preventDefault();
  if (session || !camera.stream || !chosenTask()) return;
  const query = { label: $("record-label").value, person: $("record-person").value, mirrored: camera.mirrored };
  localStorage.setItem("person", query.person);
  session = new AbortController();
  showOutcome("");
  showControls();
  $("record-stop").focus({ preventScroll: true });
  stage.scrollIntoView({ block: "nearest" });
  const outcome = await capture(chosenTask(), query, $("record-count").valueAsNumber, session.signal);
  stage.classList.remove("capturing");
  cue("");
  await refresh();
  session = null;
  showControls();
  showOutcome(...outcome);
  $("record-start").focus({ preventScroll: true });
};

$("record-person").value = localStorage.getItem("person") ?? "";
$("record-task").onchange = showTask;
$("record-stop").onclick = () => session.abort();
document.addEventListener("keydown", ({ key }) => key === "Escape" && session?.abort());
camera.addEventListener("change", () => {
  if (!camera.stream) session?.abort();
  showControls();
});

export const record = { usesCamera: true, open: refresh, close: () => session?.abort() };
