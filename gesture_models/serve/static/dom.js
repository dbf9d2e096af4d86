// Text only ever reaches the page as text nodes, so a label such as <b> stays a label.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter((child) => child !== null && child !== false && child !== undefined));
  return node;
}

export const quiet = (text, tag = "span") => element(tag, { className: "quiet" }, text);
export const pill = (text, tone = "") => element("span", { className: `pill ${tone}` }, text);
export const note = (text, tone = "") => element("p", { className: `note ${tone}` }, text);
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
export const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
export const versionOf = (model) => (model.version ? `version ${model.version}` : "from a folder");
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
export const adviceNotes = (advice) => advice.map((one) => note(one.text, one.blocks_retraining ? "warn" : ""));

/** Leaves unchanged text alone, or a screen reader would announce it again. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function setNote(node, text, tone = "") {
  setText(node, text);
  node.className = `note ${tone}`;
  node.hidden = !text;
}

export function table(headings, rows, className = "") {
  const head = element("tr", {}, headings.map((text) => element("th", { scope: "col" }, text)));
  const body = rows.map(([name, ...cells]) =>
    element("tr", {}, element("th", { scope: "row" }, name), cells.map((cell) => element("td", {}, cell))));
  const whole = element("table", { className }, element("thead", {}, head), element("tbody", {}, body));
  return element("div", { className: "scroll" }, whole);
}

const TOAST_MILLISECONDS = 10_000;
let toastTimer;

export function toast(text, action) {
  const node = $("toast");
  const hide = () => (node.hidden = true);
  node.replaceChildren(text);
  if (action) node.append(element("button", { onclick: () => (hide(), action.run()) }, action.name));
  node.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(hide, TOAST_MILLISECONDS);
}

/** Calls back with each file chosen, even the same one twice. */
export function onFile(input, use) {
  input.onchange = () => {
    if (input.files.length) use(input.files[0]);
    input.value = "";
  };
}
