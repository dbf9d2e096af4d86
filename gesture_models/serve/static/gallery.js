// A task's recordings, to review and delete.

import { path, request } from "./api.js";
import { $, element, quiet, toast } from "./dom.js";

// Kept between redraws, so that no preview is fetched twice.
let tiles = new Map();

export function showGallery(task, refresh) {
  const groups = Map.groupBy(task.recordings.toReversed(), ({ label, person }) => JSON.stringify([label, person]));
  tiles = new Map(task.recordings.map((one) => [one.id, tiles.get(one.id) ?? newTile(task, one, refresh)]));
  const sections = [...groups.values()].map((recordings) => {
    const [{ label, person }] = recordings;
    const form = recordings.length === 1 ? task.input.slice(0, -1) : task.input;
    const clear = element("button", { onclick: () => remove(task, recordings, refresh) }, "Delete all");
    clear.ariaLabel = `Delete all of ${label} by ${person}`;
    const title = element("h3", {}, label, " ", quiet(`${recordings.length} ${form} by ${person}`));
    return element(
      "section",
      { className: "group" },
      element("div", { className: "heading" }, title, clear),
      element("div", { className: "takes" }, recordings.map(({ id }) => tiles.get(id))),
    );
  });
  $("gallery").replaceChildren(...sections);
  $("no-recordings").hidden = sections.length > 0;
}

const urlOf = (task, recording) => path`/v1/tasks/${task.name}/recordings/${recording.id}`;

function newTile(task, recording, refresh) {
  const name = `${recording.label} by ${recording.person}`;
  return element(
    "div",
    { className: recording.mirrored ? "take" : "take selfie" },
    element("img", { loading: "lazy", alt: name, src: urlOf(task, recording) }),
    element("button", { ariaLabel: `Delete this ${name}`, onclick: () => remove(task, [recording], refresh) }, "×"),
  );
}

async function remove(task, recordings, refresh) {
  const removed = [];
  let problem = "";
  try {
    for (const recording of recordings) {
      await request("DELETE", urlOf(task, recording));
      removed.push(recording);
    }
  } catch (error) {
    problem = error.message;
  }
  await refresh();
  const undo = removed.length > 0 && { name: "Undo", run: () => restore(task, removed, refresh) };
  toast(problem || `Moved ${removed.length} to data/trash.`, undo);
  // The button that had the focus is gone.
  $("toast").querySelector("button")?.focus();
}

async function restore(task, recordings, refresh) {
  try {
    for (const recording of recordings) await request("POST", `${urlOf(task, recording)}/restore`);
  } catch (error) {
    toast(error.message);
  }
  await refresh();
}
