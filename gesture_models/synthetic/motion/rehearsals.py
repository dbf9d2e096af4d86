"""Motions acted out as bare skeletons: a hundred times cheaper than rendering and tracking a clip.

They add what a starter clip is too small to show: a whole room, where the hand starts from a lap, the
body moves too, and the tracker may never read the hand at all.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from gesture_models.hands.geometry import as_complex, palm_size
from gesture_models.hands.tracking.blobs import blob_of
from gesture_models.hands.tracking.normalised import STEP_SECONDS, NormalisedTrack
from gesture_models.labels import NONE, mirror_map
from gesture_models.synthetic.hand.skeleton import Proportions
from gesture_models.synthetic.motion.acting import Act
from gesture_models.synthetic.motion.commands import COMMANDS, Script
from gesture_models.synthetic.motion.distractions import DISTRACTIONS, ROOM_DISTRACTIONS
from gesture_models.synthetic.render.raster import Camera, Limb

REHEARSED_LABELS = (*COMMANDS, NONE)
_MIRRORED = mirror_map(list(REHEARSED_LABELS), [], clips=True)
_SIDEWAYS = ("swipe_left", "swipe_right")

_ROOM_CHANCE = 0.35
_ALONG_BONE = np.linspace(0.1, 0.9, 5)[:, None]
# The hand's joints, the forearm, the upper arm, and the rest of the body.
_PART_SIZES = [21, 5, 5, 24]
_SQUARE_PALMS = np.repeat([0.13, 0.5, 0.6, 2.2], _PART_SIZES)
# How far a part must move for all of its pixels to change.
_WIDTHS = np.repeat([0.2, 0.5, 0.6, 1.0], _PART_SIZES)


@dataclass(frozen=True)
class Rehearsal:
    track: NormalisedTrack
    telling: np.ndarray
    """For a command, the steps at which its telling part begins, and at which enough of it is done."""
    release: float
    """The step at which the hand leaves the place where the command ended."""


def _name(script: Script) -> str:
    return script.__name__.strip("_").replace("_", " ")


DISTRACTION_NAMES = tuple(dict.fromkeys(map(_name, DISTRACTIONS + ROOM_DISTRACTIONS)))


def rehearse(label: str, rng: np.random.Generator, taken: Collection[str] = ()) -> Rehearsal:
    """`taken` names the motions that are gestures of the task, and so no examples of `none`."""
    if rng.random() < 0.5:
        return _with_right_hand(label, rng, taken)
    mirror_image = _with_right_hand(_MIRRORED[label] or label, rng, taken)
    return replace(mirror_image, track=mirror_image.track.flipped())


def _with_right_hand(label: str, rng: np.random.Generator, taken: Collection[str]) -> Rehearsal:
    is_room = rng.random() < _ROOM_CHANCE
    height = rng.uniform(3.3, 5.5)
    half_view = (height * rng.uniform(0.55, 0.9), height / 2)
    act = Act(half_view, rng)
    distractions = DISTRACTIONS + ROOM_DISTRACTIONS * (3 if is_room else 1)
    scripts = COMMANDS.get(label) or [one for one in distractions if _name(one) not in taken] or distractions
    # Whatever a hand does while the whole body walks, sits down or gets up is no command.
    is_carried = label == NONE and is_room and rng.random() < 0.35
    # Of a hand that is read only at rest, if at all, a sideways sweep alone can be told.
    is_blurred = is_room and not is_carried and rng.random() < 0.4
    if label == NONE and (is_carried or is_blurred) and rng.random() < 0.4:
        scripts = COMMANDS[act.pick(*(one for one in COMMANDS if is_carried or one not in _SIDEWAYS))]
    scripts[rng.integers(len(scripts))](act)
    release = act.times[-1]
    if label != NONE:
        release = min([time for time in act.times if time > act.telling[1]], default=release)
    release -= act.telling[0]
    is_sweep = label.startswith("swipe") and act.pivot > 0.5
    if is_room:
        act.rest = np.array([rng.uniform(-2, 0.8), rng.uniform(-4.5, -1.8), rng.uniform(-1.5, 0)])
        act.rest[1] = min(act.rest[1], min(stance.place[1] for stance in act.stances) - 0.5)
        if act.entry_chance > 0.5:
            act.entry_chance = 1
    if label.startswith("swipe"):
        _add_wind_up_and_return(act)
    act.add_entry_and_exit()

    times = np.arange(rng.uniform(0, STEP_SECONDS), max(act.times[-1], 1), STEP_SECONDS)
    camera = Camera(0, 0, 1, rng.uniform(20, 40) if is_room else rng.uniform(6, 10))
    shoulder = rng.uniform((-1.6, -2.6, -4), (0.9, -1.2, -2.8)) + np.array([0, 2.2 * is_room, 0])
    limb = act.limb_at(times, Proportions.random(rng), shoulder)
    points = camera.project(_body_points(limb, is_carried, rng))[0][..., :2]
    in_view = (np.abs(points) < (np.inf if is_room else half_view)).all(axis=-1)
    read = in_view[:, :21].mean(axis=1) > rng.uniform(0.45, 0.9)
    # A hand seen edge-on is often missed.
    flatness = np.abs(limb.rotation[:, 2, 2]) * rng.uniform(0.5, 3) + rng.uniform(-0.1, 0.6)
    if (is_legible := read & (flatness > 0.3)).sum() >= read.sum() / 2:
        read = is_legible
    if is_blurred and (label == NONE or (is_sweep and label in _SIDEWAYS)):
        is_at_rest = np.linalg.norm(act.at(times).place - act.rest, axis=1) < rng.uniform(0.6, 1.2)
        read = is_at_rest & np.where(times < times.mean(), *(rng.random(2) < 0.5))
    points /= np.median(palm_size(points[:, :21]))
    hand, alone = as_complex(points[:, :21]).astype(np.complex64), np.zeros(len(times), np.float32)
    track = NormalisedTrack(hand, read, _movement(points, in_view, rng), alone)
    steps = (np.append(act.telling, act.telling[0] + release) - times[0]) / STEP_SECONDS
    return Rehearsal(track, steps[:2], steps[2])


def passing_thing(rng: np.random.Generator) -> NormalisedTrack:
    """A ball, a pet or a car on a screen goes by a hand that takes no part."""
    resting = _with_right_hand(NONE, rng, ()).track
    speed, size = np.exp(rng.uniform(np.log((3, 0.15)), np.log((30, 2))))
    heading = rng.choice((0, np.pi)) + rng.normal(0, 0.15 if rng.random() < 0.8 else 1)
    length = min(rng.uniform(5, 16), 2.5 * speed)
    times = np.arange(-length / 2, length / 2, speed * STEP_SECONDS) / speed
    places = speed * times * np.exp(1j * heading) + 1j * max(rng.uniform(-20, 30), 0) * times**2
    places += complex(*rng.uniform((-3, -6), (3, 2)))
    # Pixels change where it was and where it is, which are apart if it is fast.
    stride = speed * STEP_SECONDS * rng.uniform(0.7, 1.6)
    blobs = np.zeros((len(times) + int(rng.integers(8)), 6), np.float32)
    blobs[: len(times)] = 4 * size * min(stride, 2 * size), 0, 0, size**2 / 3 + stride**2 / 4, size**2 / 4, 0
    blobs[: len(times), 1], blobs[: len(times), 2] = places.real, places.imag
    hand = resting.points[0] - resting.points[0, 9]
    read, alone = np.full(len(blobs), rng.random() < 0.3), np.zeros(len(blobs), np.float32)
    return NormalisedTrack(np.tile(hand, (len(blobs), 1)), read, blobs, alone)


def _add_wind_up_and_return(act: Act) -> None:
    """A hand that stays up between swipes goes the other way before and after each, but more slowly."""
    start, end = act.at(act.telling[0]), act.stances[-1]
    seconds = max(float(np.diff(act.telling)[0]), 0.4)
    if act.chance(0.15):
        act.move(end, (0.1, 0.3))
        act.move(end.blend(start, act.draw((0.5, 1))), (1.1 * seconds, 2.2 * seconds))
    if act.pivot > 0.5 and act.chance(0.12):
        act.begin_with(start.blend(end, act.draw((0.25, 0.55))), (0.1, 0.4), (1.1 * seconds, 1.8 * seconds))


def _body_points(limb: Limb, is_carried: bool, rng: np.random.Generator) -> np.ndarray:
    """Steps x points x 3. The body sways a little with the hand, or carries it along."""
    wrist, elbow = limb.joints[:, :1], limb.elbow[:, None]
    shoulder = limb.shoulder + (wrist - wrist.mean(axis=0)) * rng.uniform(0, 0.25) ** 2
    body = shoulder + rng.uniform((-0.5, -12 if is_carried else -4, 0), (4, 3, 0), (_PART_SIZES[3], 3))
    arm = [wrist + _ALONG_BONE * (elbow - wrist), elbow + _ALONG_BONE * (shoulder - elbow)]
    points = np.concatenate([limb.joints, *arm, body], axis=1)
    if is_carried:
        heading = rng.uniform(0, 7) + rng.normal(0, rng.uniform(0, 0.4), len(points)).cumsum()
        strides = (
            rng.uniform(2.5, 9) * STEP_SECONDS * np.stack([np.cos(heading), 0.6 * np.sin(heading)], axis=1)
        )
        points[..., :2] += strides.cumsum(axis=0)[:, None]
    return points


def _movement(points: np.ndarray, in_view: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The blobs that these points would make: pixels change both where a part was, and where it is."""
    travel = np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=-1)
    # Against a background of its own colour, a part changes few pixels.
    contrast = np.repeat(rng.uniform((0.5, 0.15, 0.05, 0.1), 1.2), _PART_SIZES)
    contrast = contrast * (1 + 0.5 * np.sin(points @ rng.normal(0, 0.7, 2) + rng.uniform(0, 7)))
    areas = _SQUARE_PALMS * contrast * np.clip(travel / _WIDTHS - 0.12, 0, 1)
    earlier = np.maximum(np.arange(len(points)) - 1, 0)
    both = np.concatenate([points, points[earlier]], axis=1)
    blobs = blob_of(both[..., 0], both[..., 1], np.hstack([areas * in_view, areas * in_view[earlier]]))
    blobs[:, 3:5] += 0.06
    return blobs.astype(np.float32)
