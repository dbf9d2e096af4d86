"""The data report: counts, findings, and pictures of what was flagged."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from gesture_models.dataset.columns import FLAGS
from gesture_models.dataset.contact_sheets import save_samples
from gesture_models.dataset.manifest import usable
from gesture_models.dataset.splits.grouping import split_note
from gesture_models.dataset.splits.sides import SIDES
from gesture_models.dataset.validation.checks import Check
from gesture_models.dataset.validation.records import SUMMARY_FILE, DataReport
from gesture_models.dataset.validation.suspected import SUSPECT
from gesture_models.files import write_json
from gesture_models.pages import write_page

EXAMPLES = 18
_WORDS = FLAGS | {SUSPECT: "suspect label"}
_NOTHING_TO_SHOW = ("unreadable", "absent")


def write_report(
    folder: Path,
    title: str,
    rows: pd.DataFrame,
    flags: list[str],
    tables: Mapping[str, pd.DataFrame],
    failed: list[Check],
    roots: Mapping[str, Path],
) -> None:
    sections = []
    for flag in flags:
        flagged = rows[rows[flag]]
        if flagged.empty:
            continue
        examples = _examples(flagged, flag)
        sheet = None if flag in _NOTHING_TO_SHOW else f"{flag}.jpg"
        if sheet:
            captions = [f"{number} {label}" for number, label in enumerate(examples["label"], 1)]
            save_samples(folder / sheet, examples, captions, roots)
        sections.append(
            {"name": flag, "words": _WORDS[flag], "count": len(flagged), "sheet": sheet, "examples": examples}
        )
    write_json(
        folder / "flagged.json",
        [
            {key: row[key] for key in ("source", "path", "label")}
            | {"flags": [flag for flag in flags if row[flag]], "quarantined": row["problem"] or None}
            for row in rows.loc[
                rows[flags].any(axis=1), ["source", "path", "label", "problem", *flags]
            ].to_dict("records")
        ],
    )
    rows_by_heading = {heading: table.to_dict("index") for heading, table in tables.items()}
    write_json(folder / SUMMARY_FILE, DataReport([check.finding for check in failed], rows_by_heading))
    write_page(
        folder / "index.html", "data_report.html", title=title, failed=failed, tables=tables, flags=sections
    )


def sample_tables(
    rows: pd.DataFrame,
    left_out: Mapping[str, Mapping[str, int]],
    drift: Mapping[str, Mapping[str, float]],
    given: pd.Series,
) -> dict[str, pd.DataFrame]:
    """`given` has each row's label from before review."""
    by_source = rows.assign(quarantined=rows["problem"] != "").groupby("source", sort=False)
    tracked = usable(rows[rows["tracked"]]).groupby("source")["hand_found"].mean()
    sources = pd.DataFrame(
        {
            "data": by_source["synthetic"].any().map({True: "synthetic", False: "real"}),
            "samples": by_source.size(),
            "people": by_source["person"].agg(lambda people: people[people != ""].nunique()),
            "quarantined": by_source["quarantined"].sum(),
            "hand found": tracked.map("{:.1%}".format).astype(object),
        }
    ).fillna("not tracked")
    flags = by_source[list(FLAGS)].sum().T.rename(index=FLAGS)
    renamed = rows.assign(label=given)[given != rows["source_label"]].groupby(["source", "source_label"])[
        "label"
    ]
    mapped = renamed.agg(label="first", samples="size")
    return {
        "Sources": sources,
        "Flags": flags[flags.any(axis=1)],
        "Usable samples by label": pd.crosstab(usable(rows)["label"], usable(rows)["source"]),
        "Mapped labels": mapped.set_axis([": ".join(key) for key in mapped.index]),
        "Left out": pd.DataFrame(left_out).fillna(0).astype(int),
        "Drift from the champion's data (0 alike, 1 disjoint)": pd.DataFrame(drift).astype(object).fillna(""),
    }


def split_tables(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    kept = usable(rows)
    sources, labels = (
        pd.crosstab(kept[key], kept["side"]).reindex(columns=SIDES, fill_value=0)
        for key in ("source", "label")
    )
    notes = {name: split_note(members) for name, members in kept.groupby("source")}
    return {"Sources": sources.assign(**{"held out": pd.Series(notes)}), "Labels": labels}


def _examples(flagged: pd.DataFrame, flag: str) -> pd.DataFrame:
    """Copies stand side by side, and no one picture fills the sheet."""
    if flag == SUSPECT:
        return flagged.nlargest(EXAMPLES, "doubt")
    if flag not in ("exact_copy", "near_copy", "two_labels"):
        return flagged.head(EXAMPLES)
    family = [
        min([digest, *near.split()]) for digest, near in zip(flagged["digest"], flagged["near"], strict=True)
    ]
    return (
        flagged.assign(family=family)
        .sort_values("family", kind="stable")
        .groupby("family")
        .head(3)
        .head(EXAMPLES)
    )
