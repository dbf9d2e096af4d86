"""The example page as its reader sets it up: npm's package and an export beside it, on a static server."""

import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

from serve.browsing import open_page
from workspaces import REPOSITORY, run

from gesture_models.labels import NONE

# The page shows labels alone. This also gives the landmarks that each was read from.
RECOGNIZE = """async ([task, pictures]) => {
  const root = "/node_modules/@mediapipe/tasks-vision";
  const { FilesetResolver, GestureRecognizer } = await import(`${root}/vision_bundle.mjs`);
  const wasm = await FilesetResolver.forVisionTasks(`${root}/wasm`);
  const options = { baseOptions: { modelAssetPath: task }, numHands: 2 };
  const recognizer = await GestureRecognizer.createFromOptions(wasm, options);
  const found = [];
  for (const address of pictures) {
    const picture = await createImageBitmap(await (await fetch(address)).blob());
    const { gestures, handedness, landmarks } = recognizer.recognize(picture);
    found.push(gestures.map(([best], at) => ({
      label: best.categoryName,
      score: best.score,
      handedness: handedness[at][0].categoryName.toLowerCase(),
      landmarks: landmarks[at].map(({ x, y }) => [x * picture.width, y * picture.height]),
    })));
    picture.close();
  }
  recognizer.close();
  return found;
}"""


def install(site):
    ignored = shutil.ignore_patterns("model", "node_modules")
    shutil.copytree(REPOSITORY / "examples/browser", site, ignore=ignored, dirs_exist_ok=True)
    run(site.parent, "npm", "install", "--prefix", site, "--prefer-offline")
    return site


@contextmanager
def opened(site, camera=None):
    handler = partial(_Quiet, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            with open_page(f"http://127.0.0.1:{server.server_port}/", camera) as page:
                yield page
        finally:
            server.shutdown()


def hands_in(page, site, task, pictures):
    """For each picture its hands, with our spelling of `none`. All these files lie within the site."""
    task, *pictures = (quote(f"/{file.relative_to(site)}") for file in (task, *pictures))
    found = page.evaluate(RECOGNIZE, [task, pictures])
    return [[hand | {"label": NONE} if hand["label"] == "None" else hand for hand in one] for one in found]


def surest(hands):
    return max(hands, key=lambda hand: (hand["label"] != NONE, hand["score"]), default={"label": NONE})[
        "label"
    ]


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass
