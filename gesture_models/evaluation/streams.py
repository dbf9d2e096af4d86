"""Playing held-out samples to a model as streams, through the code that apps run. Only tracking is cached."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

import pandas as pd

from gesture_models.console import progress
from gesture_models.dataset.loading.cache import Cache
from gesture_models.dataset.loading.items import Item, items_of
from gesture_models.evaluation.timed import Fired, is_timed, runs_among, shared_out
from gesture_models.hands.footage import Footage
from gesture_models.hands.tracking.normalised import PACKED_COLUMNS, STEP_SECONDS
from gesture_models.hands.tracking.steps import Step
from gesture_models.hands.tracking.tracker import Tracker
from gesture_models.labels import NONE
from gesture_models.runtime.events.curve import curve_of
from gesture_models.runtime.events.listener import Listener
from gesture_models.runtime.events.trigger import Firing
from gesture_models.runtime.model import Model
from gesture_models.vision.media import Media

STILL_SECONDS = 5.0
"""A still stands for a hand that is held up for this long."""
MOST_CLIPS_A_SIDE = 1500


def streamed(model: Model, answers: pd.DataFrame, rows: pd.DataFrame, cache: Cache) -> pd.DataFrame:
    """Adds `fired`, with a list for each point of the model's curve, and the `seconds` of stream.

    `rows` are the manifest's for the same samples. A clip that is not played has no seconds.
    """
    points = curve_of(model.bundle.spec).points
    films = pd.concat(
        [films_among(own, cache, MOST_CLIPS_A_SIDE) for _, own in rows.groupby("side")] or [rows]
    )
    found = fired_in(films, [model], cache, [[level] for level in range(len(points))])
    for index, label, score in answers.loc[~_is_film(rows, cache), ["predicted", "score"]].itertuples():
        steps = len(rows["landmarks"][index]) // (4 * PACKED_COLUMNS)
        fired = [[(label, point.seconds)] * (label != NONE and score >= point.score) for point in points]
        found[index] = fired, steps * STEP_SECONDS if cache.clips else STILL_SECONDS
    unplayed: tuple[list[Fired], float] = [[] for _ in points], 0.0
    return answers.assign(
        fired=[json.dumps(found.get(index, unplayed)[0]) for index in answers.index],
        seconds=[found.get(index, unplayed)[1] for index in answers.index],
    )


def films_among(rows: pd.DataFrame, cache: Cache, most: int) -> pd.DataFrame:
    """The rows that have frames to play, or as many of them, picked by content.

    Timed videos add as many again, in whole runs.
    """
    films, room = [rows[_is_film(rows, cache) & ~is_timed(rows)].sort_values("digest").head(most)], most
    for run in sorted(runs_among(rows), key=lambda run: run["digest"].min()):
        if room > 0:
            films.append(run)
            room -= len(run)
    return pd.concat(films)


def _is_film(rows: pd.DataFrame, cache: Cache) -> pd.Series:
    return is_timed(rows) | ((rows["form"] != "landmarks") & cache.clips)


def fired_in(
    films: pd.DataFrame, models: Sequence[Model], cache: Cache, levels: Sequence[Sequence[int]]
) -> dict[object, tuple[list[Fired], float]]:
    """By row: what fired at each of the levels, and the seconds that were played."""
    clips, runs = films[~is_timed(films)], runs_among(films)
    items, found = items_of(clips, cache.roots), {}
    if any(model.bundle.spec.input.needs_hands for model in models):
        cache.fill(items, True, [], "Tracking hands")
        cache.track_videos(items_of(films[is_timed(films)], cache.roots))
    for index, item in progress(zip(clips.index, items, strict=True), "Playing streams", len(items)):
        fired, seconds = play(models, steps_of(item, models, cache), levels)
        found[index] = [[(label, round(time - seconds, 2)) for label, time in own] for own in fired], seconds
    for run in progress(runs, "Playing timed videos", len(runs)):
        found |= _fired_in_run(run, models, cache, levels)
    return found


def _fired_in_run(
    run: pd.DataFrame, models: Sequence[Model], cache: Cache, levels: Sequence[Sequence[int]]
) -> dict[object, tuple[list[Fired], float]]:
    items = items_of(run, cache.roots)
    spans = [item.span for item in items if item.span]
    whole = items[0].spanning(spans[0].start, spans[-1].end)
    fired, _ = play(models, steps_of(whole, models, cache), levels)
    by_level = [shared_out(events, spans, run["label"].tolist(), not cache.clips) for events in fired]
    return {
        index: ([own[at] for own in by_level], round(span.end - span.start, 3))
        for at, (index, span) in enumerate(zip(run.index, spans, strict=True))
    }


def play(
    models: Sequence[Model],
    steps: Iterable[tuple[Step, Footage]],
    levels: Sequence[Sequence[int] | None] = (None,),
) -> tuple[list[Fired], float]:
    """Each level's labels and times, and the time of the last step."""
    listener, time = Listener(levels), 0.0
    listener.use(models)
    fired: list[Fired] = [[] for _ in levels]

    def note(firings: list[list[Firing]]) -> None:
        for own, new in zip(fired, firings, strict=True):
            own += [(one.shown.answer.label, time) for one in new if one.kind == "start"]

    for step, frame in steps:
        time = step.time
        note(listener.hear(step, frame))
    note(listener.finish())
    return fired, time


def steps_of(item: Item, models: Sequence[Model], cache: Cache) -> Iterator[tuple[Step, Footage]]:
    """Nothing is decoded unless a model reads pixels."""
    inputs = [model.bundle.spec.input for model in models]
    if not any(spec.needs_hands for spec in inputs):
        tracker, start = Tracker(None), item.span.start if item.span else 0
        for frame, seconds in cache.untracked(item).media.as_a_stream():
            yield tracker.step(frame, start + seconds), Footage(partial(Media.of, [frame]), models[0].finder)
        return
    steps = cache.each_step(item) if item.span else iter(cache.footage(item).steps)
    if (first := next(steps, None)) is None:
        return
    # From a frame that the tracker saw, a video is thinned to the same frames as it was then.
    clip = cache.untracked(item.spanning(first.time, item.span.end) if item.span else item)
    if not any(spec.reads_pixels for spec in inputs):
        yield from ((step, clip) for step in chain([first], steps))
        return
    for step, (frame, _) in zip(chain([first], steps), clip.media.as_a_stream(), strict=False):
        yield step, Footage(partial(Media.of, [frame]), models[0].finder)
