"""A first look at a source: what it holds, and what ingesting it will cost."""

import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from gesture_models.dataset.ingest.rows import describe, has_pixels
from gesture_models.dataset.loading.cache import Cache
from gesture_models.dataset.loading.items import Item, items_of
from gesture_models.dataset.settings import Source
from gesture_models.dataset.two_handed import Tally
from gesture_models.errors import MediaError
from gesture_models.files import DIGEST_BYTES, file_digest, value_digest
from gesture_models.hands.partners import Showing
from gesture_models.labels import NONE
from gesture_models.sources.listing import Folder, Listing
from gesture_models.sources.sample import Sample
from gesture_models.sources.timed.spans import video_of
from gesture_models.vision.crops import Crop
from gesture_models.workers import core_count

TRIED = 12
TRIED_OF_A_LABEL = 4
FEWEST_TRIED_FOR_TWO_HANDS, MOST_TRIED_FOR_TWO_HANDS = 8, 24
TRIAL_SECONDS = 4
LONGEST_TRIED_SPAN = 3


@dataclass(frozen=True)
class Estimate:
    seconds: float
    cache_bytes: float
    hand_found: float | None
    """The share of the samples tried, where hands were looked for."""


def estimate(
    source: Source,
    listing: Listing,
    samples: list[Sample],
    cache: Cache,
    crops: Sequence[Crop],
    most: int = TRIED,
) -> Estimate:
    """Ingests a few samples from across the source into a scratch cache, and scales up."""
    samples = list(filter(has_pixels, samples))
    tried = samples[:: max(len(samples) // most, 1)][:most]
    tried = tried[::3] + tried[1::3] + tried[2::3]
    seconds: list[float] = []
    found, sizes = [], []
    with tempfile.TemporaryDirectory() as scratch:
        cache = replace(cache, folder=Path(scratch))
        for sample in tried:
            if sum(seconds) > TRIAL_SECONDS and len(seconds) >= 4:
                break
            started = time.process_time()
            item = _trial(source, listing, sample)
            _, unopened = cache.fill([item], source.tracks_hands, crops, "Trying")
            seconds.append(time.process_time() - started)
            sizes.append(_size(item, cache.clips))
            # Most of a timed video may rightly show no hand.
            is_gesture = not (sample.span and sample.label == NONE)
            if source.tracks_hands and is_gesture and not unopened and "problem" not in cache.facts(item):
                found.append(
                    bool(cache.track(item).seen.any() if cache.clips else cache.gesturing_hand(item))
                )
        size = sum(path.stat().st_blocks * 512 for path in Path(scratch).rglob("*.*"))
    if not seconds:
        return Estimate(0, 0, None)
    # The first one also loads the networks.
    typical = sum(seconds[1:] or seconds) / sum(sizes[1:] or sizes)
    whole = sum(_size(sample, cache.clips) for sample in samples)
    # One video is tracked on one core.
    cores = min(core_count(), len({video_of(sample.path) for sample in samples}))
    share = sum(found) / len(found) if found else None
    return Estimate(typical * whole / cores, size / sum(sizes) * whole, share)


def hand_share(source: Source, listing: Listing, samples: list[Sample], cache: Cache) -> float:
    """The share of a few samples that show a hand. 1 where none is looked for."""
    if not source.tracks_hands:
        return 1
    share = estimate(source, listing, samples, cache, [], TRIED_OF_A_LABEL).hand_found
    return 1 if share is None else share


def takes_two_hands(source: Source, listing: Listing, samples: list[Sample], cache: Cache) -> bool:
    """Whether one label does, by a few of its photos, and by more if those give a hint of it."""
    if any(sample.two_handed for sample in samples):
        return True
    photos = sorted(filter(has_pixels, samples), key=lambda sample: value_digest(sample.path))
    showings = []
    for sample in photos[:MOST_TRIED_FOR_TWO_HANDS]:
        with suppress(MediaError):
            rgb = cache.untracked(_trial(source, listing, sample)).media.middle
            showings.append(Showing.of(cache.finder(), rgb))
        tally = Tally.of_showings(showings)
        if len(showings) >= FEWEST_TRIED_FOR_TWO_HANDS and not (tally.at_work or tally.touching):
            break
        if tally.is_two_handed:
            return True
    return False


def _trial(source: Source, listing: Listing, sample: Sample) -> Item:
    """A span is tried as a short clip of its own, so that its video is neither hashed nor tracked whole."""
    hashed = listing if sample.span else _hashed(listing, sample)
    (item,) = items_of(describe("", source, hashed, [sample]), {"": listing.root})
    if not item.span:
        return item
    span = item.span._replace(end=min(item.span.end, item.span.start + LONGEST_TRIED_SPAN))
    return replace(item, span=span, video="", digest=value_digest(sample.path))


def _size(one: Item | Sample, clips: bool) -> float:
    """Spans cost by the second, and other samples by the piece."""
    return one.span.end - one.span.start if one.span and clips else 1


def _hashed(listing: Listing, sample: Sample) -> Listing:
    folder, _, name = (sample.path, "", "") if sample.form == "frames" else sample.path.rpartition("/")
    names = tuple(filter(None, (name, *sample.files)))
    digests = b"".join(_digest_if_there(listing.root / folder / file) for file in names)
    return Listing(listing.path, {folder: Folder(names, digests)})


def _digest_if_there(path: Path) -> bytes:
    return file_digest(path) if path.is_file() else bytes(DIGEST_BYTES)
