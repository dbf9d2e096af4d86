"""What a model's input holds, in words that someone can follow in another language."""

from gesture_models.features.pixels import LEAST_SPREAD
from gesture_models.features.spec import APPEARANCE_SIZE, InputSpec
from gesture_models.hands.networks.download import LANDMARK_NETWORK
from gesture_models.hands.networks.edits import POOLED_FEATURES
from gesture_models.runtime.bundle import NETWORKS_FOLDER, BundleSpec
from gesture_models.vision import depth
from gesture_models.vision.crops import HAND_MARGIN
from gesture_models.vision.media import CLIP_PIXELS, PICTURE_PIXELS

_HAND = [
    "One hand's 21 landmarks in MediaPipe's order, from the wrist to the little finger's tip, each as x, y.",
    "They are pixels of an unmirrored picture, with y downwards. Any origin and scale will do, but x and y "
    "need the same scale: multiply MediaPipe's by the picture's width and height.",
]
_APPEARANCE = (
    f"Then {APPEARANCE_SIZE} values of appearance, or zeros to go without: the tensor `{POOLED_FEATURES}` of "
    f"{NETWORKS_FOLDER}/{LANDMARK_NETWORK} as it reads that hand."
)
_PARTNER = (
    "Then the landmarks of the same person's other hand, in the same pixels, or zeros for a hand alone."
)
_TRACK = [
    "The track of one hand, at 12 steps a second. It ends at the last step, and empty steps are zeros.",
    "Lengths are in palms. Each step has 21 landmarks as x, y; 1 if they were read; the area, x, y, two "
    "variances and covariance of what moves near the hand; and how far the person's other hand moves.",
    "Only the tracker of gesture-models makes such tracks. To run it from another language, use the service.",
]
_NOT_PIXELS = {
    "landmarks": _HAND,
    "handed": [*_HAND, "Then 1 for the performer's right hand, -1 for the left, or 0 to go without."],
    "fingers": _HAND,
    "fusion": [*_HAND, _APPEARANCE],
    "pair": [*_HAND, _APPEARANCE, _PARTNER],
    "trail": _TRACK,
    "trail_in_company": _TRACK,
}

_REGIONS = {
    "frame": "Take the whole picture.",
    "center": "Cut the largest square from the middle.",
    "box": "Cut the box whose left, top, width and height are {box}, as shares of the picture.",
    "hand": f"Cut a square around the middle of the box of the hand's landmarks, {HAND_MARGIN} times as long "
    "as that box's longer side. Repeat the edge's pixels where it leaves the picture.",
}
_GRAY = "Make it grey: 0.299 R + 0.587 G + 0.114 B, rounded."
_CHANNELS = {
    "color": "Keep red, green and blue, in that order.",
    "gray": _GRAY,
    "depth": "Keep nearness.",
    "confidence": "Keep confidence.",
    "depth_confidence": "Keep nearness and confidence, in that order.",
}
_FILTERS = {
    "binary": f"{_GRAY} Apply OpenCV's GaussianBlur (5 x 5, sigma 2), adaptiveThreshold (255, "
    "ADAPTIVE_THRESH_GAUSSIAN_C, THRESH_BINARY_INV, 11, 2) and threshold (THRESH_BINARY_INV | THRESH_OTSU).",
    "skin": "Mask the pixels whose HSV, as OpenCV has it, is from {skin_range[0]} to {skin_range[1]}, with "
    "hues going on through 0. Open the mask with a 5 x 5 ellipse, and apply GaussianBlur (15 x 15, sigma 1) "
    f"to it. {_GRAY} Set it to 0 where the mask is 0.",
}
_SCALES = {
    "unit": "Divide by 255.",
    "inverted": "Divide by 255, and subtract that from 1.",
    "percentile": "For each channel of each picture, find the lowest values that 5% and 95% of its pixels do "
    "not exceed. Subtract the first, and divide by their difference, or by 255 if that is under "
    f"{LEAST_SPREAD}.",
}
_DEPTH = (
    f"Make two channels of bytes from the {depth.WIDTH} x {depth.HEIGHT} maps. Nearness falls evenly from "
    f"255 at the first percentile of the valid depths to 0 at {depth.SPAN_MM} mm behind it. Confidence is "
    f"255 x the square root of its share of {depth.FULL_CONFIDENCE}, at most 255. Both are 0 where the depth "
    f"is 0, or {depth.INVALID_FROM_MM} or more."
)


def decision(spec: BundleSpec) -> list[str]:
    """How scores become a label."""
    words = ["The label is that of the best score, or `none` if that score is under the label's threshold."]
    if spec.read_in_pairs:
        words.append(
            "Run two hands in both orders, and average the scores. That label stands for both if it is in "
            f"{spec.read_in_pairs}. Otherwise run each hand alone."
        )
    if spec.need_both:
        words.append(f"For a hand alone, first move the scores of {spec.need_both} to `none`.")
    return words


def described(spec: InputSpec, appearance: bool = True) -> list[str]:
    if not spec.reads_pixels:
        return [step for step in _NOT_PIXELS[spec.reads] if appearance or step != _APPEARANCE]
    longest = CLIP_PIXELS if spec.reads_clips else PICTURE_PIXELS
    picture = f"Start from unmirrored RGB bytes, shrunk to at most {longest} pixels a side."
    clip = (
        f"Divide the clip's time into {spec.frames} equal parts, and take the frame at the middle of each. "
        "Cut them all at one place, which for a hand holds its landmarks of the whole clip."
    )
    steps = [
        _DEPTH if spec.reads_depth else picture,
        *[clip] * spec.reads_clips,
        _REGIONS[spec.region],
        "Resize it to {size} x {size}, by area when shrinking, and else bilinearly.",
        _FILTERS.get(spec.filter) or _CHANNELS[spec.channels],
        _SCALES[spec.scale],
        f"The axes are sample, {'frame, ' * spec.reads_clips}row, column and channel.",
    ]
    return [step.format(**vars(spec)) for step in steps]
