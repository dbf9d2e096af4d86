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

export async function request(method, url, options) {
  const response = await send(method, url, options);
  const isJson = response.status !== 204 && response.headers.get("content-type")?.includes("json");
  const content = await (isJson ? response.json() : response.blob());
  if (!response.ok) throw new ServiceError(content.detail ?? `The service answered ${response.status}`, content.code);
  return content;
}

let signingIn;

function signIn() {
  const dialog = $("sign-in");
  signingIn ??= new Promise((resolve) => {
    dialog.showModal();
    dialog.querySelector("form").onsubmit = async (event) => {
      event.preventDefault();
      const headers = { Authorization: `Bearer ${$("token").value.trim()}` };
      const response = await fetch("/v1/session", { method: "POST", headers }).catch(() => null);
      setNote($("sign-in-problem"), response?.ok ? "" : "That token was not accepted.", "bad");
      if (!response?.ok) return;
      $("token").value = "";
      dialog.close();
      signingIn = undefined;
      resolve();
    };
  });
  return signingIn;
}

/** Sends "change" when the models in use, or the connection, change. */
export const service = Object.assign(new EventTarget(), {
  isUp: undefined,
  models: [],
  waiting: {},
  workspace: false,
  bones: [],
});

export async function followService() {
  for (let last; ; await sleep(POLL_MILLISECONDS)) {
    const served = await request("GET", "/v1/models").catch(() => null);
    if (JSON.stringify(served) === last) continue;
    last = JSON.stringify(served);
    Object.assign(service, served, { isUp: served !== null });
    service.dispatchEvent(new Event("change"));
  }
}
