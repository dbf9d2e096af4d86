"""Tiny generated datasets, in each layout that we read."""

import json
import uuid

import cv2
import numpy as np
from PIL import Image

from gesture_models.dataset.ingest.rows import ingest
from gesture_models.dataset.ingest.scan import write_listing
from gesture_models.dataset.loading.cache import Cache
from gesture_models.dataset.settings import Source, Task
from gesture_models.files import value_digest
from gesture_models.hands.settings import TrackerSpec
from gesture_models.sources.listing import Listing
from gesture_models.synthetic.catalogue import pose_skeletons

KEYPOINT_HEADER = ["label", "person", *(f"{axis}{point}" for point in range(21) for axis in "xy")]


def rng_for(*seed):
    return np.random.default_rng(int(value_digest(*map(str, seed)), 16))


def pixels(seed, size=(48, 32)):
    return cv2.resize(
        rng_for(seed).integers(0, 256, (6, 6, 3), np.uint8), size, interpolation=cv2.INTER_CUBIC
    )


def picture(path, seed=None, size=(48, 32), **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels(seed or path.parts[-4:], size)).save(path, **options)
    return path


def frames(folder, names):
    for name in names:
        picture(folder / name)


def video(path, pictures, fps=12):
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), fps, pictures[0].shape[1::-1])
    for frame in pictures:
        writer.write(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))
    writer.release()
    return path


def hand(label, seed, noise=0.02):
    """Each label has a shape of its own."""
    points = rng_for(label).random((21, 2)) + rng_for(seed).normal(0, noise, (21, 2))
    points[0], points[9] = (0.5, 1), (0.5, 0.4)
    return points * 200


def keypoints(path, labels, people, takes=4, noise=0.02):
    rows = [
        [label, person, *hand(label, (path.stem, label, person, take), noise).round(2).ravel()]
        for person in people
        for label in labels
        for take in range(takes)
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in [KEYPOINT_HEADER, *rows]))


def folder_of_stills(root):
    for name in ("ann/fist/1.jpg", "ann/ok/2.JPG", "bo/fist/1.png", "bo/ok/10.jpeg"):
        picture(root / name)
    (root / "ann/fist/Thumbs.db").write_text("stray")
    (root / "ann/fist/._1.jpg").write_text("stray")
    return {"fist": 2, "ok": 2}


def folder_of_clips(root):
    video(root / "wave/a.mp4", [pixels(step) for step in range(6)])
    frames(root / "wave/b", ["1.jpg", "2.jpg", "10.jpg"])
    first, *rest = (Image.fromarray(pixels(step + 10)) for step in range(4))
    (root / "grab").mkdir()
    first.save(root / "grab/c.gif", save_all=True, append_images=rest, duration=100)
    return {"wave": 2, "grab": 1}


def timed_videos(root):
    video(root / "ann/long.mp4", [pixels(("long", step)) for step in range(12 * 14)])
    video(root / "idle.mp4", [pixels(("idle", step)) for step in range(12 * 2)])
    (root / "times.csv").write_text(
        "path,start,end,label,person\nann/long.mp4,2,3.5,wave,ann\nann/long.mp4,4,0:05.25,grab,ann\n"
    )
    return {"wave": 1, "grab": 1, "none": 5}


def jester(root):
    for clip in (1, 2, 3, 4):
        frames(root / f"20bn-jester-v1/{clip}", [f"{number:05}.jpg" for number in range(1, 5)])
    (root / "jester-v1-train.csv").write_text("1;Swiping Left\n2;Drumming Fingers\n")
    (root / "jester-v1-validation.csv").write_text("3;Thumb Up\n")
    (root / "jester-v1-test.csv").write_text("4\n")
    (root / "jester-v1-labels.csv").write_text("Swiping Left\nThumb Up\n")
    return {"swipe_left": 1, "none": 1, "thumbs_up": 1}


def jester_kaggle(root):
    header = "video_id,label,frames,label_id,shape,format\n"
    for side, clip, label in (("Train", 1, "Stop Sign"), ("Validation", 2, "Swiping Up"), ("Test", 3, "")):
        frames(root / f"{side}/{clip}", [f"{number:05}.jpg" for number in range(1, 4)])
        (root / f"{side}.csv").write_text(f'{header}{clip},{label},3,0,"(100, 176)",JPEG\n')
    return {"stop": 1, "swipe_up": 1}


def smart_tv(root):
    for side, label in (("train", "Left Swipe_new_Left Swipe_new"), ("val", "Left_Swipe_new")):
        frames(root / f"{side}/WIN_1_Pro_{label}", [f"WIN_1_Pro_{number}.png" for number in range(8, 68, 2)])
        (root / f"{side}.csv").write_text(f"WIN_1_Pro_{label};{label};0\n")
    return {"swipe_left": 2}


def leap(root):
    for copy in (root, root / "leapGestRecog"):
        for person, pose in (("00", "01_palm"), ("01", "01_palm"), ("01", "04_fist_moved")):
            picture(copy / f"{person}/{pose}/frame_{person}_{pose[:2]}_0001.png", person + pose)
    return {"palm": 2, "fist_moved": 1}


def senz3d(root):
    for person, pose in (("S1", "G1"), ("S2", "G10")):
        folder = picture(root / f"acquisitions/{person}/{pose}/1-color.png").parent
        depth = np.full((240, 320), 32001, "<u2")
        depth[60:180, 40:140], depth[60:180, 180:280] = 500, 700
        depth.tofile(folder / "1-depth.bin")
        np.full((240, 320), 1000, "<u2").tofile(folder / "1-conf.bin")
    return {"open_palm": 1, "thumb_sideways": 1}


def hagrid(root):
    ids = [str(uuid.UUID(int=number)) for number in range(1, 4)]
    for photo in ids[:2]:
        picture(root / f"like/{photo}.jpg")
    boxes = [[0.1, 0.7, 0.2, 0.2], [0.5, 0.2, 0.3, 0.4]]
    record = {"bboxes": boxes, "labels": ["no_gesture", "like"], "user_id": "u1"}
    with_points = record | {"hand_landmarks": [[], (hand("like", 0) / 200).tolist()]}
    (root / "annotations/val").mkdir(parents=True)
    (root / "annotations/val/like.json").write_text(json.dumps({ids[0]: record, ids[2]: with_points}))
    return {"thumbs_up": 3}


def keypoint_table(root):
    root.mkdir(exist_ok=True)
    hands = [pose_skeletons(("open_palm", "fist")[index % 2], 1, str(index)) for index in range(3)]
    rows = [f"{index % 2}," + ",".join(map(str, one.ravel())) for index, one in enumerate(hands)]
    (root / "keypoint.csv").write_text("\n".join(rows))
    (root / "keypoint_classifier_label.csv").write_text("Open\nClose\n", encoding="utf-8-sig")
    return {"open": 2, "close": 1}


def ingested(root, labels, *, clips=False, crops=(), name="mine", label_map=(), **settings):
    """Scans and ingests a source as the stages do, with the cache beside it."""
    listing_file = root.parent / f"{name}.jsonl"
    write_listing(root, listing_file, root.parent / "cache/stats.db")
    source = Source(
        **{"kind": "folder", "path": str(root), "task": "t", "track_hands": False, **settings},
        labels=dict(label_map),
    )
    task = Task(input="clips" if clips else "stills", labels=list(labels))
    return ingest(name, source, task, Listing.load(root, listing_file), cache_beside(root, clips), crops)


def cache_beside(root, clips=False):
    return Cache(root.parent / "cache", clips, TrackerSpec(), roots={"mine": root})
