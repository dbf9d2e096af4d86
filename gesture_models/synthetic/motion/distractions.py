"""Movements that must fire no command: idle hands, and other gestures that people make at cameras."""

from gesture_models.synthetic.motion.acting import Act, Span, Stance
from gesture_models.synthetic.motion.commands import Script, sideways_ends


def _there(act: Act, first: Stance, second: Stance, hold: Span = (0.15, 0.6)) -> None:
    start, end = (first, second) if act.chance(0.5) else (second, first)
    act.move(start, hold=hold)
    act.move(end, (0.3, 0.7), hold=hold)


def _to_and_fro(act: Act, first: Stance, second: Stance, seconds: Span) -> None:
    beat = act.draw(seconds)
    for step in range(max(round(act.draw((1, 1.8)) / beat), 4)):
        act.move(second if step % 2 else first, beat * act.draw((0.85, 1.15)))


def _no_hand(act: Act) -> None:
    act.entry_chance = act.exit_chance = 0
    act.move(act.stance("relaxed", y=-6), hold=(1.5, 2.5))


def _rest(act: Act) -> None:
    act.entry_chance = act.exit_chance = 0.15
    shape = act.pick("relaxed", "fist", "claw", "beak")
    stance = act.stance(shape, (-0.7, 0.5), (-0.9, 0), (-2, 0), (-10, 170), (0, 60), (60, 220))
    act.move(stance, hold=(0.4, 0.9))
    shifted = act.changed(stance, x=(-0.2, 0.2), y=(-0.2, 0.2), roll=(-25, 25))
    act.move(stance.blend(shifted, act.draw((0, 1))), (0.4, 0.9), hold=(0.1, 0.8))


def _raise_and_lower(act: Act) -> None:
    act.entry_chance, act.exit_chance = (1, 1) if act.chance(0.6) else (0, 1)
    shape = act.pick("relaxed", "claw", "fist", "point")
    act.move(act.stance(shape, y=(-0.7, 0), roll=(0, 60), twist=(30, 170)), hold=(0.05, 0.6))


def _touch_face(act: Act) -> None:
    shape = act.pick("relaxed", "claw", "point", "beak", "fist")
    stance = act.stance(shape, (-0.2, 0.3), (-0.3, 0.4), (-2.2, -1.2), (0, 60), (-20, 10), (100, 200))
    _to_and_fro(act, stance, act.changed(stance, x=(-0.1, 0.1), y=(-0.15, 0.15), roll=(-15, 15)), (0.2, 0.5))


def _return_from_swipe(act: Act) -> None:
    act.entry_chance, act.exit_chance = 0, 1
    ends = sideways_ends(act, "relaxed")
    start, end = ends if act.chance(0.5) else ends[::-1]
    act.move(start, hold=(0.05, 0.3))
    act.move(act.changed(start.blend(end, act.draw((0.2, 0.45))), y=(-1.2, -0.8)), (0.5, 0.9))


def _hold_other_shape(act: Act) -> None:
    act.entry_chance = 0.7
    shape = act.pick("fist", "peace", "ok", "rock", "point", "pinch", "pinch", "ell")
    act.move(act.stance(shape, twist=(-20, 70)), hold=(0.6, 1.4))


def _wave(act: Act) -> None:
    stance = act.stance(act.pick("open", "easy", "flat"), roll=(-30, 0))
    other = act.changed(stance, x=(0.1, 0.45), roll=(20, 55), twist=(-10, 40))
    _to_and_fro(act, stance, other, (0.13, 0.35))


def _drum_fingers(act: Act) -> None:
    stance = act.stance("easy", pitch=(10, 80))
    act.move(stance)
    for _ in range(act.rng.integers(7, 12)):
        other = act.changed(stance, act.pick("claw", "ok", "rock", "relaxed", "three", "point"))
        act.move(stance.blend(other, act.draw((0.35, 0.8))), (0.1, 0.2))


def _zoom_with_hand(act: Act) -> None:
    closed = act.stance(act.pick("beak", "beak", "fist"), pitch=(0, 45), twist=(-10, 70))
    _there(act, closed, act.changed(closed, act.pick("open", "easy"), z=(-0.5, 0.5), pitch=(-20, 0)))


def _zoom_with_fingers(act: Act) -> None:
    closed = act.stance("pinch", roll=(-10, 50), pitch=(0, 45), twist=(0, 90))
    _there(act, closed, act.changed(closed, act.pick("ell", "thumb_and_two")))


def _turn(act: Act) -> None:
    """As if turning a large knob, with the forearm pointing at the camera or standing up."""
    shape = "grip"
    if act.chance(0.3):
        first = act.stance(shape, roll=(-60, -10), pitch=(30, 70))
        second = act.changed(first, x=(-0.1, 0.2), roll=(70, 140))
    else:
        first = act.stance(shape, roll=(-20, 20), pitch=(0, 45), twist=(-10, 80))
        second = act.changed(first, x=(0.1, 0.5), y=(-0.15, 0.1), roll=(20, 75), twist=(60, 140))
    _there(act, first, second, hold=(0.3, 1.1))


def _push(act: Act) -> None:
    near_body = act.stance(act.pick("flat", "easy", "two", "two"), x=(-0.4, 0.1), z=(-2.5, -1.2))
    act.move(near_body, hold=(0.15, 0.5))
    act.move(act.changed(near_body, y=(-0.1, 0.1), z=(2.8, 4), pitch=(-10, 25)), (0.4, 0.9), hold=(0.1, 0.4))


def _pull(act: Act) -> None:
    shape = act.pick("flat", "relaxed", "two", "two")
    far = act.stance(shape, (-0.3, 0.1), (-0.4, 0.1), (0.8, 2), (0, 80), (10, 60), (150, 200))
    act.move(far, hold=(0.15, 0.5))
    act.move(act.changed(far, y=(-0.1, 0.2), z=(-4, -2.5), pitch=(-50, 0)), (0.4, 0.9), hold=(0.1, 0.4))


def _roll(act: Act) -> None:
    shape = act.pick("flat", "relaxed", "point")
    stance = act.stance(shape, y=(-0.4, 0), roll=(55, 95), pitch=(0, 30), twist=(130, 200))
    radius, beat, way = act.draw((0.15, 0.35)), act.draw((0.12, 0.2)), 1 if act.chance(0.5) else -1
    for step in range(act.rng.integers(8, 12)):
        y, z = [(1, 0), (0, way), (-1, 0), (0, -way)][step % 4]
        act.move(act.changed(stance, y=radius * y, z=2.5 * radius * z, roll=-15 * y, pitch=20 * z), beat)


def _slide_two_fingers(act: Act) -> None:
    """The arm carries them, unlike in a flick."""
    act.entry_chance, act.exit_chance = 1, 0.9
    if act.chance(0.55):
        _there(act, *sideways_ends(act, "two"))
    else:
        high = act.stance("two", y=(0.1, 0.6), twist=(-10, 30) if act.chance(0.7) else (150, 190))
        _there(act, high, act.changed(high, y=(-1.2, -0.7), pitch=(10, 70)))


DISTRACTIONS: list[Script] = [
    _rest,
    _wave,
    _slide_two_fingers,
    _zoom_with_hand,
    _raise_and_lower,
    _turn,
    _push,
    _touch_face,
    _no_hand,
    _zoom_with_fingers,
    _slide_two_fingers,
    _pull,
    _drum_fingers,
    _return_from_swipe,
    _roll,
    _turn,
    _hold_other_shape,
    _turn,
    _wave,
]


def _reach(act: Act) -> None:
    """For a cup or a cushion: out, and back the same way."""
    act.entry_chance = act.exit_chance = 1
    sideways = act.draw((0.4, 1.3)) * (1 if act.chance(0.4) else -1)
    shape = act.pick("relaxed", "grip", "claw", "easy")
    stance = act.stance(
        shape, sideways, (-1, 0.2), (0, 2), sideways * act.draw((50, 100)), (20, 90), (60, 200)
    )
    act.move(stance, hold=(0.05, 0.5))
    act.move(act.changed(stance, act.pick(shape, "claw", "fist"), x=(-0.1, 0.1)), (0.1, 0.5))


def _present(act: Act) -> None:
    """From rest out to one side, to point at something or hold it up, and staying there."""
    act.entry_chance, act.exit_chance = 1, 0.6
    side = 1 if act.chance(0.25) else -1
    shape = act.pick("flat", "easy", "relaxed", "point", "point")
    x, roll = side * act.draw((0.6, 1.4)), side * act.draw((55, 100))
    act.move(act.stance(shape, x, (-0.5, 0.5), 0, roll, (-10, 30), (-90, 180)), hold=(0.5, 1.5))


def _fidget(act: Act) -> None:
    """A hand that talks, scratches or tidies hair."""
    act.entry_chance = act.exit_chance = 0.6
    shapes = ("relaxed", "relaxed", "claw", "grip", "beak", "fist")
    stance = act.stance(act.pick(*shapes), y=(-0.8, 0.5), roll=(-20, 120), pitch=(0, 80), twist=(40, 220))
    for _ in range(act.rng.integers(2, 6)):
        act.move(stance, (0.25, 0.7), hold=(0.02, 0.3))
        stance = act.changed(stance, act.pick(*shapes), (-0.25, 0.25), (-0.3, 0.3), 0, (-30, 30), (-25, 25))


def _lay_hand_down(act: Act) -> None:
    """On a knee, where the fingers point down as they do after a downward flick."""
    act.entry_chance = act.exit_chance = 0
    shape = act.pick("relaxed", "relaxed", "flat", "easy", "point", "two", "claw")
    lying = act.stance(shape, y=(-0.9, -0.4), roll=(-50, 50), pitch=(110, 175), twist=(-40, 40))
    if act.chance(0.6):
        sideways = (40, 110) if act.chance(0.5) else (-110, -40)
        act.move(
            act.changed(lying, "relaxed", (-0.4, 0.4), (0.05, 0.4), 0, sideways, (-30, 0)), hold=(0.02, 0.3)
        )
    act.move(lying, (0.2, 0.6), hold=(0.1, 0.5))
    act.move(act.changed(lying, x=(-0.1, 0.1), y=(-0.1, 0.05), roll=(-20, 20)), (0.2, 0.5), hold=(0.2, 1))


def _raise_open_hand(act: Act) -> None:
    """Too briefly for a stop."""
    act.entry_chance = act.exit_chance = 1
    act.move(act.stance(act.pick("flat", "easy", "open"), y=(-0.2, 1)), hold=(0.02, 0.3))


def _throw(act: Act) -> None:
    """From above the shoulder, forwards and down across the body in one swing."""
    act.entry_chance = act.exit_chance = 1
    shape = act.pick("fist", "claw", "relaxed", "easy")
    cocked = act.stance(shape, (-0.9, -0.2), (0.3, 1.3), (-3.5, -1.5), (-30, 30), (-40, 10), (0, 80))
    act.move(cocked, hold=(0.02, 0.25))
    release = act.changed(cocked, "easy", (0.2, 0.8), (-0.4, 0.2), (4, 6), (0, 40), (50, 90))
    act.move(release, (0.15, 0.35))
    act.move(act.changed(release, "relaxed", (0, 0.6), (-1.5, -0.8), (-2, 0), (0, 40), (30, 60)), (0.2, 0.4))


def _wave_arm(act: Act) -> None:
    """From the elbow."""
    act.entry_chance = act.exit_chance = 1
    outer = act.stance(act.pick("open", "easy", "flat"), (-1, -0.4), (0, 0.8), roll=(-55, -15))
    inner = act.changed(outer, x=(0.4, 0.9), y=(0, 0.2), roll=(35, 80))
    _to_and_fro(act, *act.pick((outer, inner), (inner, outer)), (0.22, 0.42))


ROOM_DISTRACTIONS: list[Script] = [
    _reach,
    _present,
    _fidget,
    _touch_face,
    _lay_hand_down,
    _raise_open_hand,
    _throw,
    _wave_arm,
]
"""Only rehearsed, because a starter clip shows too little of the body."""
