"""The poses that `finger_rules` knows, written as they would be in params.yaml.

Every rule takes left and right alike, so it serves both hands. Flat landmarks cannot tell a palm from
the back of the other hand, nor see a face, so `mute` and the `_inverted` poses have no rule.
"""

from typing import Any

_UP = {"up": 1, "up_left": 0.9, "up_right": 0.9}
_DOWN = {"down": 1, "down_left": 0.9, "down_right": 0.9}
_NOT_DOWN = [*_UP, "left", "right"]

_RAISED = {"curl": "none", "direction": _UP}
_FOLDED = {"curl": {"full": 1, "half": 0.5}}
_THUMB_IN = {"gap": {"together": 1, "apart": 0.5}}
_THUMB_OUT = {"gap": {"wide": 1, "apart": 0.4}, "curl": {"none": 1, "half": 0.6}}

_RAISED_TOGETHER = _RAISED | {"gap": "together"}
_RAISED_APART = _RAISED | {"gap": ["apart", "wide"]}
_CLOSE_IF_POSSIBLE = _RAISED | {"gap": {"together": 1, "apart": 0.3}}
_SPREAD_IF_POSSIBLE = _RAISED | {"gap": {"together": 0.3, "apart": 1, "wide": 1}}

_Rule = dict[str, Any]


def _pose(thumb: _Rule, index: _Rule, middle: _Rule, ring: _Rule, little: _Rule) -> dict[str, _Rule]:
    return {"thumb": thumb, "index": index, "middle": middle, "ring": ring, "little": little}


SHIPPED_POSES = {
    "thumbs_up": _pose(_THUMB_OUT | {"direction": _UP}, _FOLDED, _FOLDED, _FOLDED, _FOLDED),
    "thumbs_down": _pose(_THUMB_OUT | {"direction": _DOWN}, _FOLDED, _FOLDED, _FOLDED, _FOLDED),
    "fist": _pose({"gap": "together", "direction": _NOT_DOWN}, _FOLDED, _FOLDED, _FOLDED, _FOLDED),
    "call": _pose(
        {"gap": {"wide": 1, "apart": 1, "together": 0.4}, "direction": _NOT_DOWN},
        _FOLDED,
        _FOLDED,
        _FOLDED,
        {"curl": "none", "direction": [*_NOT_DOWN, "down_left", "down_right"]},
    ),
    "point_up": _pose(_THUMB_IN, _RAISED, _FOLDED, _FOLDED, _FOLDED),
    "peace": _pose(_THUMB_IN, _RAISED, _RAISED_APART, _FOLDED, _FOLDED),
    "two_up": _pose(_THUMB_IN, _RAISED, _RAISED_TOGETHER, _FOLDED, _FOLDED),
    "three": _pose(_THUMB_IN, _RAISED, _RAISED, _RAISED, _FOLDED),
    "three2": _pose(_THUMB_OUT, _RAISED, _RAISED, _FOLDED, _FOLDED),
    "four": _pose(
        {"gap": "together"}, _RAISED, _SPREAD_IF_POSSIBLE, _SPREAD_IF_POSSIBLE, _SPREAD_IF_POSSIBLE
    ),
    "open_palm": _pose(_THUMB_OUT, _RAISED, _SPREAD_IF_POSSIBLE, _SPREAD_IF_POSSIBLE, _SPREAD_IF_POSSIBLE),
    "stop": _pose(
        {"direction": _UP, "curl": {"none": 1, "half": 0.3}},
        _RAISED,
        _CLOSE_IF_POSSIBLE,
        _CLOSE_IF_POSSIBLE,
        _CLOSE_IF_POSSIBLE,
    ),
    "spock": _pose({}, _RAISED, _RAISED_TOGETHER, _RAISED | {"gap": "wide"}, _CLOSE_IF_POSSIBLE),
    "ok": _pose({}, {"curl": ["half", "full"], "gap": "together"}, _RAISED, _RAISED, _RAISED),
    "rock": _pose(_THUMB_IN, _RAISED, _FOLDED, _FOLDED, _RAISED),
    "i_love_you": _pose(_THUMB_OUT, _RAISED, _FOLDED, _FOLDED, _RAISED),
}
