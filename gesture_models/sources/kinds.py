"""The table of readers, and reading a source with one."""

from dataclasses import replace
from typing import NamedTuple

from gesture_models.console import printable
from gesture_models.errors import GestureError
from gesture_models.labels import composed
from gesture_models.sources import folder, hagrid, jester, keypoints, leap, senz3d, smart_tv
from gesture_models.sources.listing import Listing
from gesture_models.sources.passed_over import Unused, in_words, lone_archive, unused_files
from gesture_models.sources.sample import Annotation, Layout, Sample, SourceKind
from gesture_models.sources.timed import reader as timed

KINDS: dict[str, SourceKind] = {
    "folder": folder.KIND,
    "hagrid": hagrid.KIND,
    "jester": jester.KIND,
    "keypoints": keypoints.KIND,
    "leap": leap.KIND,
    "senz3d": senz3d.KIND,
    "smart-tv": smart_tv.KIND,
    "timed": timed.KIND,
}


class Reading(NamedTuple):
    samples: list[Sample]
    unused: dict[str, Unused]
    """The files that no sample uses, by cause."""


def read_source(kind: str, listing: Listing, layout: Layout) -> Reading:
    if archive := lone_archive(listing):
        raise GestureError(f"{listing.root / archive} is an archive. Unpack it, and give the folder.")
    samples, annotations, causes = [], [], {}
    for found in KINDS[kind].read(listing, layout):
        if isinstance(found, Sample):
            samples.append(_in_one_form(found))
        elif isinstance(found, Annotation):
            annotations.append(found.path)
        else:
            causes[found.path] = found.cause
    unused = unused_files(listing, samples, annotations, causes, KINDS[kind].why_unused)
    if samples:
        return Reading(samples, unused)
    expected = f"paths like {layout.pattern}" if layout.pattern else KINDS[kind].expects
    wanted = "clips" if layout.clips else "stills"
    lines = [f"{listing.path}: found no {wanted}. A `{kind}` source holds {expected}."]
    lines += [f"  {count:,} {printable(why)}" for why, count in in_words(unused).items()]
    raise GestureError("\n".join(lines))


def read_samples(kind: str, listing: Listing, layout: Layout) -> list[Sample]:
    return read_source(kind, listing, layout).samples


def _in_one_form(sample: Sample) -> Sample:
    """Its path stays as it is, since that opens the file."""
    label, person, recording = sample.label, sample.person, sample.recording
    if label.isascii() and person.isascii() and recording.isascii():
        return sample
    return replace(sample, label=composed(label), person=composed(person), recording=composed(recording))
