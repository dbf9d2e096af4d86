"""Each page's shell and Python blocks, run in order as one script, in a small workspace of its own."""

import re
import shutil
from pathlib import Path

import pytest
from PIL import Image
from servers import running
from workspaces import edit_params, lower_gates, run, shrink_default_params

from gesture_models.synthetic.render.motions import render_motion, render_motions
from gesture_models.synthetic.render.poses import render_pose, render_poses
from gesture_models.vision.encoding import write_video

REPOSITORY = Path(__file__).parents[2]
PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)

RUN_ELSEWHERE = {
    r"make |source \.venv": ".ci/run and the make targets themselves",
    r"pip install": "test_install.py",
    r".*(HOST|BUCKET|PASSWORD)|prefect server start": "tests/team, tests/serve and tests/runtime",
    r"gestures serve --host|export GESTURES_(ADMIN_)?TOKEN": "tests/serve",
    r"mlflow models serve": "tests/team",
    r"npm install|python -m http.server": "tests/export",
    r".*--keys": "tests/runtime, on a virtual screen",
}
SERVER_PORTS = {"gestures serve": 8000, "mlflow server": 5000, "gestures schedule": 4200}
NEEDS_A_CAMERA = re.compile(r"gestures (record|watch) (?!.*--video)")


def as_run(line):
    if any(re.match(pattern, line) for pattern in RUN_ELSEWHERE):
        return ""
    line = line.partition("  #")[0].strip()
    if port := next((port for start, port in SERVER_PORTS.items() if line.startswith(start)), None):
        return f"{line} &\nuntil (: </dev/tcp/127.0.0.1/{port}) 2>/dev/null; do kill -0 $!; sleep 1; done"
    if NEEDS_A_CAMERA.match(line):
        return f"({line} 2>&1 || true) | grep -i camera"
    if line.startswith("gestures init"):
        return f"{line}\ncp ~/small/{{params.yaml,hand.jpg}} .; cp ~/small/registry/gates.yaml registry"
    return line


def script_of(page):
    steps = [
        f"python - <<'END'\n{code}END" if language == "python" else "\n".join(map(as_run, code.splitlines()))
        for language, code in BLOCK.findall(page.read_text().replace("\\\n", ""))
    ]
    script = "\n".join(steps).strip()
    return script.replace("camera_feed(0)", "camera_feed('evening.mp4')").replace("camera_feed", "video_feed")


def with_the_models_that_pages_name(params):
    named = {name: params["models"][name] for name in ("landmark_mlp", "finger_rules")}
    shrink_default_params(params)
    params["models"].update(named)


def rendered_jester(root):
    labels = {"swipe_left": "Swiping Left", "swipe_right": "Swiping Right", "thumbs_up": "Thumb Up"}
    rows = []
    for clip, label in enumerate([*labels] * 8):
        (folder := root / f"20bn-jester-v1/{clip}").mkdir(parents=True)
        for number, frame in enumerate(render_motion(label, seed=100 + clip)[0], 1):
            Image.fromarray(frame).save(folder / f"{number:05}.jpg")
        rows.append(f"{clip};{labels[label]}\n")
    (root / "jester-v1-train.csv").write_text("".join(rows[6:]))
    (root / "jester-v1-validation.csv").write_text("".join(rows[:6]))


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """What the pages take their reader to have."""
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text("[user]\nname = reader\nemail = reader@localhost\n")
    run(home, "gestures", "init", root := home / "small")
    edit_params(root, with_the_models_that_pages_name)
    lower_gates(root, 0.1)
    run(root, "dvc", "repro")
    for name in ("hand.jpg", "a.jpg", "b.jpg"):
        Image.fromarray(render_pose("peace", seed=5)).save(root / name)
    for name in ("swipe.mp4", "evening.mp4"):
        write_video(root / name, *render_motion("swipe_left", seed=5))
    for name, label in (("peace.mp4", "peace"), ("take.mp4", "rock")):
        write_video(root / name, [render_pose(label, seed) for seed in range(30)], 4)
    render_poses(home / "photos", people=6, takes=2, seed=11)
    (home / "likes").mkdir()
    for seed in range(12):
        Image.fromarray(render_pose("thumbs_up", seed)).save(home / f"likes/{seed}.jpg")
    render_poses(root / "data/raw/mine", people=6, takes=2, seed=12)
    render_poses(home / "datasets/shapes", people=6, takes=2, seed=13)
    render_motions(home / "clips", people=3, takes=1, seed=14)
    rendered_jester(home / "datasets/jester")
    return home


@pytest.mark.parametrize("page", [page for page in PAGES if script_of(page)], ids=lambda page: page.name)
def test_a_pages_commands_run(page, home, tmp_path):
    root = shutil.copytree(home / "small", tmp_path / "work")
    # Pointing the copy's registry at its own files, as the registry page says to.
    run(root, "gestures", "models")
    places = {"HOME": str(home), "XDG_CACHE_HOME": str(Path.home() / ".cache")}
    with running(root, "bash", "-exc", script_of(page), **places) as shell:
        assert shell.wait() == 0, shell.log.read_text()[-6000:]
