// Switches between the views, and says in the header how the service is.

import { followService, service, signInAsAdmin, signOut } from "./api.js";
import { camera } from "./camera.js";
import { $, toast } from "./dom.js";
import { live } from "./live.js";
import { models } from "./models.js";
import { record } from "./record.js";
import { api } from "./reference.js";

const VIEWS = new Map(Object.entries({ live, record, models, api }));
let current, hadWorkspace;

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
  if (current === VIEWS.get(name) && hadWorkspace === service.workspace) return;
  hadWorkspace = service.workspace;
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
  $("admin").hidden = !service.admin_token;
  $("admin").textContent = service.workspace ? "Sign out" : "Admin";
  route();
});
$("admin").onclick = () => (service.workspace ? signOut().catch((error) => toast(error.message)) : signInAsAdmin());
window.onhashchange = route;
followService();
