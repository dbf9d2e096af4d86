// Requests to the service, and what it is serving now.

import { $, setNote, sleep } from "./dom.js";

const POLL_MILLISECONDS = 2000;

export class ServiceError extends Error {
  constructor(message, code) {
    super(message);
    this.code = code;
  }
}

/** A template tag that makes each value one segment of a path. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

export async function send(method, url, { query = {}, body } = {}) {
  const search = new URLSearchParams(query).toString();
  let response;
  try {
    response = await fetch(search ? `${url}?${search}` : url, { method, body });
  } catch {
    throw new ServiceError("The service does not answer. Is gestures serve still running?");
  }
  if (response.status !== 401) return response;
  await signIn();
  return send(method, url, { query, body });
}

export const request = async (method, url, options) => contentOf(await send(method, url, options));

export async function contentOf(response) {
  const isJson = response.status !== 204 && response.headers.get("content-type")?.includes("json");
  const content = await (isJson ? response.json() : response.blob());
  if (!response.ok) throw new ServiceError(content.detail ?? `The service answered ${response.status}`, content.code);
  return content;
}

let signingIn;

/** Resolves once a token has been accepted, or the dialog for the admin's has been left. */
function signIn({ asAdmin = false } = {}) {
  const dialog = $("sign-in");
  signingIn ??= new Promise((resolve) => {
    $("sign-in-title").textContent = asAdmin ? "Recording and retraining need the admin token" : "This service needs its token";
    $("sign-in-cancel").hidden = !asAdmin;
    $("sign-in-cancel").onclick = () => dialog.close();
    setNote($("sign-in-problem"), "");
    dialog.setAttribute("closedby", asAdmin ? "closerequest" : "none");
    dialog.showModal();
    dialog.onclose = () => {
      $("token").value = "";
      signingIn = undefined;
      resolve();
    };
    dialog.querySelector("form").onsubmit = async (event) => {
      event.preventDefault();
      const problem = await startSession($("token").value.trim(), asAdmin);
      setNote($("sign-in-problem"), problem, "bad");
      if (!problem) dialog.close();
    };
  });
  return signingIn;
}

/** Returns what was wrong, if anything. */
async function startSession(token, asAdmin) {
  const headers = { Authorization: `Bearer ${token}` };
  const response = await fetch("/v1/session", { method: "POST", headers }).catch(() => null);
  if (!response?.ok) return "That token was not accepted.";
  if (!asAdmin) return "";
  await lookAtService();
  return service.workspace ? "" : "That token only predicts.";
}

export const signInAsAdmin = () => signIn({ asAdmin: true });

export async function signOut() {
  await request("DELETE", "/v1/session");
  // So that no recording or report stays in the page.
  location.reload();
}

/** Sends "change" when the models in use, the connection or what this visitor may do changes. */
export const service = Object.assign(new EventTarget(), {
  isUp: undefined,
  models: [],
  waiting: {},
  workspace: false,
  admin_token: false,
  bones: [],
});

let lastSeen;

async function lookAtService() {
  const served = await request("GET", "/v1/models").catch(() => null);
  if (JSON.stringify(served) === lastSeen) return;
  lastSeen = JSON.stringify(served);
  Object.assign(service, served, { isUp: served !== null });
  service.dispatchEvent(new Event("change"));
}

export async function followService() {
  for (; ; await sleep(POLL_MILLISECONDS)) await lookAtService();
}
