// Switches between the views, and says in the header how the service is.

import { followService, service } from "./api.js";
import { camera } from "./camera.js";
import { $ } from "./dom.js";
import { live } from "./live.js";
import { models } from "./models.js";
import { record } from "./record.js";
import { api } from "./reference.js";

const VIEWS = new Map(Object.entries({ live, record, models, api }));
let current;

function route() {
  const wanted = location.hash.slice(1) || (location.pathname === "/docs" ? "api" : "live");
  const name = VIEWS.has(wanted) && (wanted !== "record" || service.workspace) ? wanted : "live";
  for (const link of document.querySelectorAll("nav a")) {
    const isCurrent = link.dataset.view === name;
    link.ariaCurrent = isCurrent ? "page" : null;
    link.hidden = link.dataset.view === "record" && !service.workspace;
    $(`view-${link.dataset.view}`).hidden = !isCurrent;
    if (isCurrent) document.title = `${link.textContent} · Gestures`;
  }
  if (current === VIEWS.get(name)) return;
  current?.close();
  current = VIEWS.get(name);
  if (current.usesCamera) camera.start();
  else camera.stop();
  current.open();
}

function status() {
  if (!service.isUp) return ["Service offline", "bad"];
  if (!service.models.length) return ["No model yet", "warn"];
  if (service.models.some((model) => model.problem)) return ["Registry problem", "warn"];
  return ["Ready", "good"];
}

service.addEventListener("change", () => {
  const [text, tone] = status();
  Object.assign($("service"), { textContent: text, className: `pill ${tone}` });
  route();
});
window.onhashchange = route;
followService();
