// Starting the retrain flow, and showing how far it is.

import { request, service } from "./api.js";
import { $, adviceNotes, clock, element, setNote, setText, toast } from "./dom.js";

const POLL_MILLISECONDS = 1000;
let tasks = [];

export function showAdvice(known) {
  tasks = known;
  $("retrain-advice").replaceChildren(...adviceNotes(tasks.flatMap((task) => task.advice)));
}

/** A task with no champion needs all its models. */
function quickCandidates() {
  return tasks.flatMap((task) => {
    const champion = service.models.find((model) => model.task === task.name)?.name;
    return task.models.includes(champion) ? [champion] : task.models;
  });
}

function outcome({ state, stages, seconds, message }) {
  const doing = stages.at(-1)?.replace("@", " ") ?? "starting Prefect";
  return {
    idle: [""],
    running: [`Running: ${doing} (${clock(seconds)})`],
    finished: [message || `Finished in ${clock(seconds)}. Each model's verdict is below.`, message ? "" : "good"],
    failed: [`Retraining failed, and the service keeps its models.\n${message}`, "bad"],
    stopped: ["Stopped. The next run keeps the stages that had finished."],
  }[state];
}

function show(progress) {
  const { state, steps, stages, log } = progress;
  const started = stages.map((stage) => steps.indexOf(stage.split("@")[0]));
  const reached = state === "finished" ? steps.length : Math.max(0, ...started);
  $("retrain-steps").replaceChildren(
    ...steps.map((step, at) =>
      element("li", { className: at < reached ? "done" : "", ariaCurrent: at === reached ? "step" : null }, step)),
  );
  $("retrain-steps").hidden = $("retrain-details").hidden = state === "idle";
  $("retrain-start").disabled = $("retrain-quick").disabled = state === "running";
  $("retrain-stop").hidden = state !== "running";
  // A ticking clock is not worth announcing.
  $("retrain-outcome").ariaLive = state === "running" ? "off" : "polite";
  setNote($("retrain-outcome"), ...outcome(progress));
  const pane = $("retrain-log");
  const isAtEnd = pane.scrollTop + pane.clientHeight >= pane.scrollHeight - 4;
  setText(pane, log.join("\n"));
  if (isAtEnd) pane.scrollTop = pane.scrollHeight;
}

/** Calls `onEnd` whenever a run ends. Returns a function that stops following. */
export function followRetraining(onEnd) {
  let wasRunning = false;
  function update(progress) {
    show(progress);
    if (wasRunning && progress.state !== "running") onEnd();
    wasRunning = progress.state === "running";
  }
  const act = (method, query) => request(method, "/v1/retrain", { query }).then(update, (error) => toast(error.message));
  $("retrain-start").onclick = () => act("POST", $("retrain-quick").checked ? quickCandidates().map((name) => ["model", name]) : []);
  $("retrain-stop").onclick = () => act("DELETE");
  // The header says when the service is down.
  const poll = () => request("GET", "/v1/retrain").then(update, () => {});
  poll();
  const timer = setInterval(poll, POLL_MILLISECONDS);
  return () => clearInterval(timer);
}
