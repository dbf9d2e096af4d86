"""What the data report says of labels that may be wrong."""

import great_expectations.expectations as expect
import pandas as pd

from gesture_models.dataset.review.decisions import Decisions
from gesture_models.dataset.review.suspects import SUSPECT_FROM
from gesture_models.dataset.validation.checks import Check, Suite

SUSPECT = "suspect"


def with_suspects(rows: pd.DataFrame, judged: pd.DataFrame, decisions: Decisions) -> pd.DataFrame:
    rows = rows.join(judged)
    actions = rows["digest"].map({sample: one.action for sample, one in decisions.items()})
    return rows.assign(**{SUSPECT: rows["doubt"] >= SUSPECT_FROM}, action=actions)


def suspect_suite(rows: pd.DataFrame, task: str) -> Suite:
    finding = (
        f"{rows[SUSPECT].sum():,} of {rows['doubt'].count():,} labels judged are suspect. "
        f"`gestures review {task}` shows them"
    )
    none_of_them = expect.ExpectColumnSumToBeBetween(column=SUSPECT, max_value=0)
    return Suite("labels.suspect", rows[[SUSPECT]].astype(int), [Check(none_of_them, finding, stops=False)])


def review_tables(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    words = {"relabel": "relabelled", "exclude": "excluded", "confirm": "confirmed"}
    counted = {"judged": rows["doubt"].notna(), "suspects": rows[SUSPECT]}
    counted |= {word: rows["action"] == action for action, word in words.items()}
    return {"Labels in review": pd.DataFrame(counted).groupby(rows["source"], sort=False).sum()}
