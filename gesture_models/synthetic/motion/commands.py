"""The ways people perform each command gesture, with the right hand, seen by an unmirrored camera."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from gesture_models.synthetic.hand.skeleton import thumb_roll
from gesture_models.synthetic.motion.acting import Act, Stance

Script = Callable[[Act], None]

_STROKE_SECONDS = (0.28, 0.8)
_FLICK_SECONDS = (0.15, 0.45)
_STOP_SECONDS = 0.9


def _pause(act: Act) -> float:
    """Some people wait with the hand ready, and some go straight into the stroke."""
    return act.draw((0.1, 0.75)) if act.chance(0.6) else 0


def _swiping_hand(act: Act) -> str:
    return act.pick("flat", "flat", "flat", "easy", "easy", "easy", "relaxed", "open")


def sideways_ends(act: Act, shape: str) -> tuple[Stance, Stance]:
    """A stroke's end on the arm's own side, which is the picture's left, and its end across the body."""
    outer = act.stance(shape, x=(-0.8, -0.2), y=(-0.45, 0.3), roll=(-35, 10), pitch=(0, 40), twist=(25, 85))
    travel = partial(act.changed, x=(0.7, 1.5), y=(-0.3, 0.15))
    style = act.pick("wipe", "roll over", "slap", "slap", "palm out")
    if style == "wipe":
        return outer, travel(outer, roll=(20, 70), pitch=(-10, 20), twist=(-10, 30))
    if style == "roll over":
        return outer, travel(outer, roll=(55, 100), twist=(50, 90))
    if style == "slap":
        outer = act.stance(shape, (-0.8, -0.2), (-0.5, 0.2), roll=(-85, -35), pitch=(15, 70), twist=(-10, 35))
        across = act.stance(shape, roll=(-125, -80), pitch=(125, 175), twist=(-20, 15))
        return outer, Stance(travel(outer).place, across.angles, across.shape)
    outer = act.stance(shape, x=(-0.8, -0.2), roll=(-30, 5))
    return outer, travel(outer, roll=(5, 60), twist=(0, 40))


def _sweep_sideways(act: Act, leftwards: bool) -> None:
    outer, across = sideways_ends(act, _swiping_hand(act))
    start, end = (outer, across) if leftwards else (across, outer)
    act.move(start, hold=_pause(act))
    act.stroke(act.changed(end, x=(0, 0.3) if leftwards else (-0.3, 0)), _STROKE_SECONDS, hold=(0.02, 0.35))
    if act.chance(0.15):
        act.exit_chance = 1
        act.move(act.changed(end.blend(start, 0.5), "relaxed", y=(-0.9, -0.5)), (0.35, 0.6))


def _sweep_down(act: Act) -> None:
    shape = _swiping_hand(act)
    if act.chance(0.75):
        high = act.stance(shape, y=(0.1, 0.75), pitch=(-10, 50))
        low = act.changed(high, x=(-0.1, 0.2), y=(-1.7, -0.6), z=(0, 1), pitch=(45, 110))
    else:
        high = act.stance(shape, y=(0.2, 0.8), roll=(35, 85), pitch=(0, 50), twist=(30, 100))
        low = act.changed(high, y=(-1.7, -0.9), roll=(0, 35), pitch=(0, 30))
    act.move(high, hold=_pause(act))
    act.stroke(low, _STROKE_SECONDS, hold=(0.02, 0.3))


def _sweep_up(act: Act) -> None:
    shape = _swiping_hand(act)
    style = act.pick("palm up", "palm up", "palm up", "across", "across", "palm down")
    if style == "palm up":
        low = act.stance(shape, y=(-0.95, -0.35), roll=(-10, 40), pitch=(60, 110), twist=(150, 195))
        high = act.changed(low, y=(0.65, 1.8), z=(-1, 0), pitch=(-100, -60))
    elif style == "across":
        low = act.stance(shape, y=(-0.95, -0.4), roll=(60, 100), pitch=(10, 50), twist=(180, 260))
        high = act.changed(low, y=(0.9, 1.8), roll=(-60, -10), pitch=(-20, 0), twist=(-50, 0))
    else:
        low = act.stance(shape, y=(-0.7, -0.3), pitch=(80, 130))
        high = act.changed(low, y=(0.9, 1.6), pitch=(-110, -60))
    act.move(low, hold=(0.25 if style == "palm down" else 0.02, 0.5))
    act.stroke(high, _STROKE_SECONDS, hold=(0.02, 0.4))


def _slide(act: Act, x: int = 0, y: int = 0) -> None:
    """An open palm faces the camera throughout, and stays in view at the end."""
    reach = act.draw((0.55, 1.2))
    start = act.stance(act.pick("flat", "easy", "open"), x=(-0.3, 0.1), y=(-0.15, 0.15))
    start = act.changed(start, x=-x * reach / 2, y=-y * reach / 2)
    act.move(start, hold=(0.35, 0.8))
    stray = (-0.1, 0.1)
    end = act.changed(start, x=x * reach or stray, y=y * reach or stray, roll=(-12, 12), pitch=(-8, 8))
    act.stroke(end, (0.5, 1.7), hold=(0.35, 0.9))
    act.exit_chance = 0.3


def _slap(act: Act, leftwards: bool) -> None:
    """The whole hand swings on its wrist, and then stays."""
    act.pivot, act.entry_chance, act.exit_chance = 0.2, 0.4, 0.25
    shape = _swiping_hand(act)
    upright = act.stance(shape, (-0.5, 0), (-0.6, -0.2), roll=(-25, 10), twist=(-10, 60))
    outer = act.changed(upright, x=(-0.2, 0), roll=(-90, -25), pitch=(0, 20), twist=(-30, 0))
    across = act.changed(upright, x=(0, 0.3), y=(-0.15, 0.1), roll=(55, 105), pitch=(0, 30), twist=(50, 150))
    # With the fingers at the camera, half way through a swing on a level wrist.
    ahead = act.changed(upright, "relaxed", roll=(-90, -40), pitch=(70, 140), twist=(-30, 0))
    starts = (upright, upright, outer) if leftwards else (across, across.blend(upright, 0.5), ahead)
    start, end = act.pick(*starts), across if leftwards else outer
    act.move(start, hold=(0.2, 0.7))
    act.stroke(end, (0.2, 0.55), hold=(0.3, 0.9))


def _flap_down(act: Act) -> None:
    act.pivot, act.entry_chance, act.exit_chance = 0.2, 0.4, 0.25
    upright = act.stance(_swiping_hand(act), y=(-0.4, 0))
    act.move(upright, hold=(0.2, 0.7))
    act.stroke(act.changed(upright, y=(-0.25, 0.05), pitch=(100, 175)), (0.25, 0.8), hold=(0.3, 0.9))


def _begin_flick(act: Act) -> str:
    """The forearm stays put, and is often in view throughout. Returns the shape that flicks."""
    act.pivot, act.entry_chance, act.exit_chance = 0, 0.4, 0.25
    return act.pick("two", "two", "point")


def _flick(act: Act, start: Stance, end: Stance) -> None:
    if act.chance(0.4):
        act.move(act.changed(start, "fist", roll=-start.angles[0] * act.draw((0, 1))), hold=(0.05, 0.4))
    act.move(start, (0.15, 0.4), hold=(0.02, 0.5))
    halfway = start.blend(end, 0.5)
    seconds = act.draw(_FLICK_SECONDS) / 2
    act.move(act.changed(halfway, pitch=(0, 35)), seconds)
    act.stroke(end, seconds, hold=(0.2, 0.7))
    act.telling[0] -= seconds


def _flick_sideways(act: Act, leftwards: bool) -> None:
    shape, sign = _begin_flick(act), 1 if leftwards else -1
    lean = -sign * act.draw((0, 45))
    start = act.stance(shape, -sign * act.draw((0, 0.3)), (-0.6, -0.2), 0, lean, (0, 40), (-30, 60))
    # The wrist and the knuckles share the turn between them.
    bend = act.draw((0, 45))
    turn = sign * (act.draw((45, 100)) - bend) - lean
    twist = sign * act.draw((10 + bend, 110 if leftwards else 80)) - start.angles[2]
    end = act.changed(start, x=sign * act.draw((0, 0.2)), y=(-0.15, 0.1), roll=turn, twist=twist)
    if act.chance(0.55):
        start = start.blend(act.changed(start, "fist", roll=-lean), min(act.draw((0.4, 1.3)), 1))
    _flick(act, start, replace(end, shape=end.shape.bent_at_knuckles(bend)))


def _flick_down(act: Act) -> None:
    start = act.stance(_begin_flick(act), x=(-0.3, 0.3), y=(-0.6, -0.15), twist=(-20, 45))
    _flick(act, start, act.changed(start, y=(-0.15, 0.15), roll=(-20, 20), pitch=(85, 145)))


def _flick_up(act: Act) -> None:
    end = act.stance(_begin_flick(act), x=(-0.3, 0.3), y=(-0.6, -0.15), roll=(-25, 25), twist=(-35, 45))
    if act.chance(0.55):
        start = act.changed(end, "fist", y=(-0.15, 0), pitch=(0, 55))
    else:
        start = act.changed(end, y=(-0.1, 0.1), pitch=(75, 130))
    if act.chance(0.4):
        act.move(act.changed(end, "fist"), hold=(0.05, 0.3))
    act.move(start, (0.2, 0.5), hold=(0.2, 0.6))
    act.stroke(end, _FLICK_SECONDS, hold=(0.2, 0.7))


def _show(act: Act, stance: Stance, seconds: tuple[float, float]) -> None:
    act.move(stance)
    act.move(act.changed(stance, y=(-0.06, 0.06), z=(0, 0.6)), (0.2, 0.4), hold=seconds)
    act.held_since(0)


def _thumb(act: Act, up: bool) -> None:
    stance = act.stance("thumb", pitch=(10, 150) if up else (-10, 120), twist=(-25, 25))
    _, pitch, twist = stance.angles
    roll = thumb_roll(stance.shape, pitch, twist) + act.draw((-25, 25)) + (0 if up else 180)
    stance = Stance(stance.place, np.array([roll, pitch, twist]), stance.shape)
    if act.chance(0.3):
        act.move(
            act.changed(stance, act.pick("fist", "thumb"), y=(-0.2, 0.1), roll=(0, 50) if up else (-70, 0))
        )
        act.move(stance, (0.2, 0.45), hold=(0.4, 1.3))
        act.held_since(act.times[-2])
    else:
        _show(act, stance, (0.3, 1.2))


def _stop(act: Act) -> None:
    _show(act, act.stance(act.pick("flat", "easy", "easy", "open"), y=(-0.3, 0.4)), (0.6, 1.5))
    # A hand that waits to swipe looks the same, so this one is told only at the end of its hold.
    told = min(_STOP_SECONDS, act.times[-1])
    act.telling = np.array([told - 0.2, told])


def _swipes(sweep: Script, flick: Script, *others: Script) -> list[Script]:
    return [sweep, flick, *others, sweep, flick]


def _sideways(leftwards: bool) -> list[Script]:
    sweep, flick, slap = (
        partial(one, leftwards=leftwards) for one in (_sweep_sideways, _flick_sideways, _slap)
    )
    return _swipes(sweep, flick, partial(_slide, x=1 if leftwards else -1), slap)


COMMANDS: dict[str, list[Script]] = {
    "thumbs_up": [partial(_thumb, up=True)],
    "thumbs_down": [partial(_thumb, up=False)],
    "swipe_left": _sideways(leftwards=True),
    "swipe_right": _sideways(leftwards=False),
    "swipe_up": _swipes(_sweep_up, _flick_up, partial(_slide, y=1)),
    "swipe_down": _swipes(_sweep_down, _flick_down, partial(_slide, y=-1), _flap_down),
    "stop": [_stop],
}
