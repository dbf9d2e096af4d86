"""Whether a challenger should replace the champion, from their answers to the same test samples."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from gesture_models.evaluation.events import event_costs, figures_of
from gesture_models.evaluation.evidence import counts, evidence
from gesture_models.evaluation.metrics import macro_f1
from gesture_models.labels import NONE
from gesture_models.registry.gate.floors import Gate
from gesture_models.registry.gate.verdict import Comparison, Contest, EventComparison

# With fewer groups than this, no result could reach 5%, so each group's labels count apart.
FEWEST_GROUPS = 8
SIGN_FLIPS = 4000
# A fall of one or two samples in a small class is noise. Among many classes, one always has some.
REGRESSION_SIGMAS = 2.0
SAME_COST = 1.25


@dataclass(frozen=True)
class Entrant:
    answers: pd.DataFrame
    seen: pd.DataFrame
    labels: list[str]
    """As its bundle has them. Its answers are in today's."""
    leans_on_renders: bool
    """It reads pixels, and knows some gesture from renders alone."""
    latency_ms: float
    size_mb: float
    elsewhere: pd.DataFrame | None = None
    """What it fires beside the other tasks' champions, on their test clips and its own."""
    read_in_pairs: Sequence[str] = ()
    """The two-handed labels of which it reads both hands. No test sample shows half of such a pose."""


@dataclass(frozen=True)
class Result:
    wins: bool
    reasons: list[str]
    numbers: Contest = field(default_factory=Contest)


def pick(candidates: dict[str, Entrant], gate: Gate, caution: float = 1) -> list[str]:
    """Best first, by macro-F1 less the cost of its events, on the validation samples that all can read."""
    val = {
        name: evidence(_indexed(entrant.answers[entrant.answers["side"] == "val"]))
        for name, entrant in candidates.items()
    }
    shared = set.intersection(*(set(answers.index) for answers in val.values()))

    def standing(name: str) -> tuple[float, float]:
        answers = val[name][val[name].index.isin(shared)] if shared else val[name]
        # A small validation side is often all right for several models. The surest of them goes first.
        sureness = answers["score"].where(answers["predicted"] == answers["label"], -answers["score"]).mean()
        lead = gate.regression_margin * bool(candidates[name].read_in_pairs) - _handicap(
            candidates[name], gate
        )
        return macro_f1(answers) - event_costs(answers, caution).sum() + lead, sureness

    return sorted(candidates, key=standing, reverse=True)


def contest(challenger: Entrant, champion: Entrant, gate: Gate, caution: float = 1) -> Result:
    known = [gate.renamed.get(label, label) for label in champion.labels]
    if dropped := [label for label in known if label not in (*challenger.labels, *gate.allow_dropping)]:
        return Result(
            False, [f"drops {', '.join(dropped)}, which apps may rely on: use `gestures promote` to agree"]
        )
    # The champion fails every sample of a label that it lacks, which would hide a loss on the others.
    shared = [label for label in challenger.labels if label in known]
    pairs = _fair_pairs(challenger, champion)
    pairs = evidence(pairs[pairs["label"].isin(shared)])
    compared = set(pairs["label"])
    if not compared or (unseen := [label for label in shared if label not in {*compared, NONE}]):
        of_what = f" of {', '.join(unseen)}" if compared else ""
        return Result(
            False, [f"no test sample{of_what} is new to both models: use `gestures promote` to decide"]
        )

    overall = _paired_test(pairs)
    by_source = {str(name): _paired_test(members) for name, members in pairs.groupby("source")}
    new, old = _streams(challenger, champion, pairs)
    gains = event_costs(old, caution) - event_costs(new, caution)
    events = EventComparison(figures_of(new), figures_of(old), *_chances(gains, new))
    latencies = {"challenger": challenger.latency_ms, "champion": champion.latency_ms}
    numbers = Contest(overall, by_source, latencies, events)
    change = str(overall)
    if regressions := _regressions(pairs, gate):
        return Result(False, [change, *regressions], numbers)

    # Clips are asked once, and streams all the time, so a model can be better on one and worse on the other.
    is_clearly_worse = -gains.sum() > max(
        gate.regression_margin, REGRESSION_SIGMAS * float((gains**2).sum()) ** 0.5
    )
    # Until a change of labels is made, apps get answers that are no longer wanted. It is worth a slight loss.
    agreed = _agreed_changes(challenger, champion, gate)
    if is_clearly_worse or (events.p_worse <= gate.significance and not agreed):
        return Result(False, [change, f"worse in streams: {events}"], numbers)

    gain = overall.challenger - overall.champion
    if gain <= (handicap := _handicap(challenger, gate) - _handicap(champion, gate)) and handicap > 0:
        return Result(False, [f"{change}: too close to trust pixels learned from renders"], numbers)
    if agreed and -gain <= gate.regression_margin:
        return Result(True, [f"{', '.join(agreed)}, as agreed: {change}"], numbers)
    halved = ", ".join(one for one in champion.read_in_pairs if one in challenger.labels)
    if halved and not challenger.read_in_pairs and gain <= gate.regression_margin:
        return Result(False, [f"{change}: too close to give up reading both hands of {halved}"], numbers)
    if overall.p_better <= gate.significance:
        return Result(True, [f"better: {change}"], numbers)
    if overall.p_worse <= gate.significance or -gain > gate.regression_margin:
        return Result(False, [f"worse: {change}"], numbers)

    if events.p_better <= gate.significance:
        return Result(True, [f"better in streams: {events}, and no worse on samples"], numbers)
    targets = [name for name in by_source if gate.target_source in (None, name)]
    for name in targets:
        # Each source tried is another chance of a fluke, so they share the level.
        if by_source[name].p_better <= gate.significance / len(targets):
            return Result(True, [f"better on {name}: {by_source[name]}, and no worse elsewhere"], numbers)
    if added := [label for label in challenger.labels if label not in known]:
        return Result(True, [f"adds {', '.join(added)}, and is no worse: {change}"], numbers)
    if challenger.read_in_pairs and not champion.read_in_pairs:
        paired = ", ".join(challenger.read_in_pairs)
        return Result(True, [f"reads both hands of {paired}, and is no worse: {change}"], numbers)
    savings = (
        champion.latency_ms / max(challenger.latency_ms, 0.01),
        champion.size_mb / max(challenger.size_mb, 0.01),
    )
    if gain >= 0 and max(savings) >= gate.cheaper_by and min(savings) >= 1 / SAME_COST:
        return Result(True, [f"{max(savings):.1f} times cheaper, and no worse: {change}"], numbers)
    return Result(False, [f"a tie: {change}"], numbers)


def _agreed_changes(challenger: Entrant, champion: Entrant, gate: Gate) -> list[str]:
    return [
        f"renames {label} to {gate.renamed[label]}" if label in gate.renamed else f"drops {label}"
        for label in champion.labels
        if label not in challenger.labels
    ]


def _handicap(entrant: Entrant, gate: Gate) -> float:
    return gate.synthetic_margin if entrant.leans_on_renders else 0


def _indexed(answers: pd.DataFrame) -> pd.DataFrame:
    """By content, since paths change between runs, and copies are no further evidence."""
    return answers.drop_duplicates("digest").set_index("digest", drop=False).rename_axis(None)


def _fair_pairs(challenger: Entrant, champion: Entrant) -> pd.DataFrame:
    """The test samples that both answered without having seen them."""
    new, old = (_indexed(_unseen(one)) for one in (challenger, champion))
    pairs = new.join(old["predicted"].rename("before"), how="inner")
    return pairs.assign(new=pairs["predicted"] == pairs["label"], old=pairs["before"] == pairs["label"])


def _unseen(entrant: Entrant) -> pd.DataFrame:
    """Not even as a copy, or by another take. An answer by folds is from a model that did without it."""
    answers, seen = entrant.answers[entrant.answers["side"] == "test"], entrant.seen
    digests = set(seen["digest"])
    copied = [
        not digests.isdisjoint([own, *near.split()])
        for own, near in zip(answers["digest"], answers["near"], strict=True)
    ]
    related = answers["group"].isin(seen["group"]) | answers["origin"].isin(set(seen["origin"]) - {""})
    return answers[answers["by_folds"] | ~(related | np.array(copied, bool))]


def _paired_test(pairs: pd.DataFrame) -> Comparison:
    """Mean recall of both, and the chance of such a gap if each group were as likely to favour either."""
    weights = 1 / pairs.groupby("label")["label"].transform("size") / pairs["label"].nunique()
    gains = (pairs["new"].astype(int) - pairs["old"]) * weights
    p_better, p_worse = _chances(gains, pairs)
    return Comparison(
        **vars(counts(pairs)),
        units="group" if _has_groups(pairs) else "group and label, for want of groups",
        challenger=round(float(pairs["new"] @ weights), 4),
        champion=round(float(pairs["old"] @ weights), 4),
        p_better=p_better,
        p_worse=p_worse,
    )


def _chances(gains: pd.Series, samples: pd.DataFrame) -> tuple[float, float]:
    """Of so large a gain, and of so large a loss."""
    keys = [samples["group"]] if _has_groups(samples) else [samples["group"], samples["label"]]
    units = gains.groupby(keys).sum().to_numpy()
    units = units[np.abs(units) > 1e-12]
    rng = np.random.default_rng(0)
    chance = np.array([rng.choice((-1.0, 1.0), len(units)) @ units for _ in range(SIGN_FLIPS)])
    return float((chance >= units.sum() - 1e-12).mean()), float((chance <= units.sum() + 1e-12).mean())


def _has_groups(samples: pd.DataFrame) -> bool:
    return bool(samples["group"].nunique() >= FEWEST_GROUPS)


def _streams(
    challenger: Entrant, champion: Entrant, pairs: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each one's events on the same samples. Those that were played in company count as they were then."""

    def played(entrant: Entrant) -> pd.DataFrame:
        alone = _indexed(_unseen(entrant)).loc[pairs.index]
        if entrant.elsewhere is None:
            return alone
        # Of its own task's clips, only those that are fair to both.
        is_fair = entrant.elsewhere["digest"].isin(pairs.index) | ~entrant.elsewhere["digest"].isin(
            entrant.answers["digest"]
        )
        return _indexed(pd.concat([entrant.elsewhere[is_fair], alone]))

    new, old = played(challenger), played(champion)
    both = new.index[new["seconds"] > 0].intersection(old.index[old["seconds"] > 0])
    return new.loc[both], old.loc[both]


def _regressions(pairs: pd.DataFrame, gate: Gate) -> list[str]:
    # A champion that passes over a gesture passes over everything else too, and no useful model could match
    # it on `none`. The ceiling on false fires still holds.
    answered = (pairs["before"] != NONE).groupby(pairs["label"]).mean().drop(NONE, errors="ignore")
    if (answered < gate.min_recall).any():
        pairs = pairs[pairs["label"] != NONE]
    found = []
    for column in ("label", "source"):
        for name, members in pairs.groupby(column):
            lost, won = (members["old"] & ~members["new"]).sum(), (members["new"] & ~members["old"]).sum()
            fall = (lost - won) / len(members)
            if fall > gate.regression_margin and (
                fall >= 0.5 or lost - won >= REGRESSION_SIGMAS * (lost + won) ** 0.5
            ):
                new, old = members["new"].mean(), members["old"].mean()
                found.append(f"regresses on the {column} {name}: {new:.0%} against {old:.0%}")
    return found
