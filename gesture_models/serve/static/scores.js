// A bar for each label of each task. Bars keep their places, so that the eye can follow one.

import { $, element, percent, quiet, setText, versionOf } from "./dom.js";

const charts = new Map();

export function resetScores(models) {
  charts.clear();
  $("scores").replaceChildren();
  const stillsFirst = models.toSorted((a, b) => (b.input === "stills") - (a.input === "stills"));
  for (const model of stillsFirst) chartOf(model.task, model, model.labels);
  if (!models.length) $("scores").append(quiet("There is no model yet. It will show here once one is trained.", "p"));
}

export function showScores(task, prediction) {
  for (const [label, bar] of chartOf(task, prediction, Object.keys(prediction.scores)).bars) {
    const score = prediction.scores[label];
    bar.row.classList.toggle("chosen", label === prediction.label);
    bar.fill.style.scale = `${score} 1`;
    setText(bar.figure, percent(score));
  }
}

function chartOf(task, model, labels) {
  const known = charts.get(task);
  if (known?.version === model.version) return known;
  const bars = new Map(labels.map((label) => [label, newBar(label)]));
  const node = element(
    "div",
    { className: "chart" },
    element("h3", {}, task, " ", quiet(versionOf(model))),
    element("div", { className: "bars" }, [...bars.values()].map((bar) => bar.row)),
  );
  node.dataset.task = task;
  if (known) known.node.replaceWith(node);
  else $("scores").append(node);
  charts.set(task, { node, bars, version: model.version });
  return charts.get(task);
}

function newBar(label) {
  const fill = element("div", { className: "fill" });
  const figure = element("span", {}, "–");
  const name = element("span", { title: label }, label);
  const row = element("div", { className: "bar" }, name, element("div", { className: "track" }, fill), figure);
  return { row, fill, figure };
}
