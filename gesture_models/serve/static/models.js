// The Models view: each task's champion, leaderboard and data reports.

import { path, request, service } from "./api.js";
import { $, element, note, percent, pill, quiet, table, versionOf } from "./dom.js";
import { followRetraining, showAdvice } from "./retraining.js";

const TONES = { champion: "good", challenger: "warn", refused: "bad", failed: "bad" };
const REPORTS = { data: "Data report", split: "Split report" };
const UNLEARNED =
  "Retrain to teach it. If a new model is refused, its verdict says why: " +
  "more takes may help, or a gesture less like the known ones.";

let stopFollowing = null;
let turn = 0;

/** Verdicts from before streams were judged have no `events`. */
function inStreams(events) {
  if (!events?.minutes) return ["", ""];
  const point = events.curve[events.level];
  return [percent(point.missed, 1), point.false_an_hour.toFixed(0)];
}

function leaderboard(verdicts) {
  const rows = verdicts.map(({ model, metrics, outcome, version, reasons }) => [
    model,
    ...(metrics
      ? [percent(metrics.val.macro_f1, 1), percent(metrics.test.macro_f1, 1), ...inStreams(metrics.test.events), `${metrics.test.real}`, `${metrics.test.rendered}`, metrics.latency_ms.toFixed(0), metrics.size_mb.toFixed(1)]
      : Array(8).fill("")),
    [pill(version ? `${outcome}, version ${version}` : outcome, TONES[outcome]), ...reasons.map((text) => element("small", {}, text))],
  ]);
  return table(["Model", "Val F1", "Test F1", "Missed", "False commands an hour", "Real", "Rendered", "ms", "MB", "Verdict of the last run"], rows, "leaderboard");
}

function report(title, { findings, tables, url }) {
  const shown = Object.entries(tables).filter(([, rows]) => Object.keys(rows).length);
  const parts = shown.map(([heading, rows]) => {
    const columns = Object.keys(Object.values(rows)[0]);
    const cells = Object.entries(rows).map(([name, row]) => [name, ...columns.map((key) => String(row[key] ?? ""))]);
    return element("div", {}, element("h3", {}, heading), table(["", ...columns], cells));
  });
  const count = findings.length ? `${findings.length} finding${findings.length > 1 ? "s" : ""}` : "every limit is met";
  return element(
    "details",
    {},
    element("summary", {}, title, " ", quiet(count)),
    findings.map((text) => note(text, "warn")),
    element("div", { className: "tables" }, parts),
    element("a", { href: url, target: "_blank" }, "Open the whole report, with pictures"),
  );
}

function taskCard(name, task, results) {
  const served = service.models.find((model) => model.task === name);
  const { verdicts = [], reports = {} } = results ?? {};
  const testedOn = new Set(verdicts.filter((one) => one.metrics).map((one) => one.metrics.test.note));
  const absent = verdicts.length ? task.models.filter((model) => !verdicts.some((one) => one.model === model)) : [];
  const overruled = verdicts.find((one) => one.outcome === "challenger" && one.reasons.length && one.version !== served?.version);
  const footnotes = [
    testedOn.size > 0 && `Validation data picks the model, and test data gates it. Tested on: ${[...testedOn].join("; ")}.`,
    overruled && `To use the challenger in spite of its verdict, run: gestures promote ${name}/${overruled.version}`,
    absent.length > 0 && `Not in the last run: ${absent.join(", ")}.`,
  ];
  const unlearned = new Set(task?.recordings.map(({ label }) => label).filter((label) => !served?.labels.includes(label)));
  const card = element(
    "section",
    { className: "card padded" },
    element(
      "div",
      { className: "heading" },
      element("h2", {}, name, " ", quiet((served ?? task)?.input ?? "")),
      served ? pill(`Serving ${served.name}, ${versionOf(served)}`, "good") : pill("Not being served", "warn"),
    ),
    served ? element("div", { className: "labels" }, served.labels.map((label) => pill(label))) : null,
    served?.problem ? note(`Keeping this version. ${served.problem}`, "warn") : null,
    served ? null : note(service.waiting[name] ?? "No champion of this task is being served yet."),
    served && unlearned.size > 0 && note(`This version does not know ${[...unlearned].join(", ")} yet. ${UNLEARNED}`, "warn"),
    verdicts.length ? leaderboard(verdicts) : null,
    footnotes.filter(Boolean).map((text) => quiet(text, "p")),
    Object.entries(reports).map(([subject, content]) => report(REPORTS[subject], content)),
  );
  card.dataset.task = name;
  return card;
}

async function refresh() {
  const own = ++turn;
  let cards;
  try {
    const tasks = service.workspace ? await request("GET", "/v1/tasks") : [];
    const results = await Promise.all(tasks.map((task) => request("GET", path`/v1/tasks/${task.name}/results`)));
    const others = [...service.models.map((model) => model.task), ...Object.keys(service.waiting)].filter(
      (name) => !tasks.some((task) => task.name === name),
    );
    cards = [...tasks.map((task, at) => taskCard(task.name, task, results[at])), ...others.map((name) => taskCard(name))];
    showAdvice(tasks);
  } catch (error) {
    cards = [note(error.message, "bad")];
  }
  if (!service.workspace) {
    const way = service.admin_token ? "press Admin" : "serve from a workspace with the platform extra";
    cards.push(quiet(`For leaderboards, recording and retraining, ${way}.`, "p"));
  }
  if (own === turn) $("tasks").replaceChildren(...cards);
}

service.addEventListener("change", () => stopFollowing && refresh());

export const models = {
  open() {
    $("retrain").hidden = !service.workspace;
    stopFollowing = service.workspace ? followRetraining(refresh) : () => {};
    refresh();
  },
  close() {
    stopFollowing();
    stopFollowing = null;
  },
};
