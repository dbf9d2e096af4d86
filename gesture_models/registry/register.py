"""Logging a task's candidates, making versions of those that pass, and deciding on the champion.

Every step looks for its own earlier result first, so the whole is safe to repeat.
"""

import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from gesture_models.console import say
from gesture_models.dataset.loading.cache import Cache
from gesture_models.dataset.manifest import read_manifest, readable_by, usable
from gesture_models.errors import GestureError
from gesture_models.evaluation.company import Company
from gesture_models.evaluation.events import as_it_fires
from gesture_models.evaluation.records import PROBES_FOLDER
from gesture_models.evaluation.scoring import latencies, score, timing_files
from gesture_models.files import read_json, write_atomically
from gesture_models.registry import aliases
from gesture_models.registry.candidate import Candidate, Provenance
from gesture_models.registry.controls import NoWakeGestureError, changes_between, controls_of, with_controls
from gesture_models.registry.forgetting.retirement import erase_retired
from gesture_models.registry.gate.contest import Entrant, Result, contest, pick
from gesture_models.registry.gate.floors import Gate, shortfalls
from gesture_models.registry.gate.renames import renamed_bundle, under_todays_labels
from gesture_models.registry.gate.verdict import Verdict
from gesture_models.registry.history import hide_listed_moves
from gesture_models.registry.packaging import save_model
from gesture_models.registry.store import TaskStore
from gesture_models.registry.upkeep import integrity
from gesture_models.registry.upkeep.repair import fault_of, sound_copy
from gesture_models.registry.version_tags import bundle_tags, evaluation_tags
from gesture_models.runtime.bundle import SPEC_FILE, Bundle, BundleError, spec_text
from gesture_models.runtime.controls import Controls
from gesture_models.runtime.model import Model
from gesture_models.training.outputs import SEEN_FILE


@dataclass(frozen=True)
class Registration:
    store: TaskStore
    gate: Gate
    provenance: Provenance
    controls: Controls
    rows: pd.DataFrame
    cache: Cache
    company: Callable[[], Company | None] = lambda: None
    """The other tasks' champions, loaded only for a contest."""

    def run(self, candidates: list[Candidate], is_experiment: bool) -> list[Verdict]:
        with self.store.turn():
            hide_listed_moves(self.store)
            return self._register(candidates, is_experiment)

    def _register(self, candidates: list[Candidate], is_experiment: bool) -> list[Verdict]:
        verdicts = {candidate.name: self._against_floors(candidate) for candidate in candidates}
        passed = {one.name: one for one in candidates if verdicts[one.name].outcome == "passed"}
        entrants = {name: one.entrant for name, one in passed.items()}
        ranked = pick(entrants, self.gate, self.controls.events.caution) if passed else []
        if is_experiment:
            for name in ranked:
                verdicts[name].reasons.append("an experiment makes no version")
        else:
            for name in ranked:
                verdicts[name].version = self._version_of(passed[name], verdicts[name].run_id)
            # After the versions are made, so that a person has one to promote in its place.
            self._require_whole_champion([verdicts[name] for name in ranked])
            self._settle_aliases([(passed[name], verdicts[name]) for name in ranked])
        for verdict in verdicts.values():
            self._record(verdict)
        if not is_experiment:
            self._give_champion_controls([verdicts[name] for name in ranked])
            for alias in erase_retired(self.store):
                say(f"{alias} is retired, and answers only until another version takes its place")
        rest = sorted(set(verdicts) - set(ranked), key=lambda name: -_validation_score(verdicts[name]))
        return [verdicts[name] for name in (*ranked, *rest)]

    @property
    def _champion(self) -> str | None:
        """A retired one goes on answering, but defends nothing."""
        champion = self.store.aliases().get("champion")
        return champion if champion and not self.store.is_retired(champion) else None

    def _against_floors(self, candidate: Candidate) -> Verdict:
        run_id = candidate.log(self.store, self.provenance)
        if candidate.failure:
            return Verdict(candidate.name, "failed", [candidate.failure], run_id=run_id)
        reasons = shortfalls(candidate.metrics, self.gate)
        try:
            if candidate.bundle.behaviour != candidate.metrics.behaviour:
                reasons.append("its bundle is not the one that was evaluated")
            if not self.controls.can_wake(candidate.bundle.spec.labels):
                reasons.append(f"has no label for the wake gesture {self.controls.events.wake!r}")
        except BundleError as error:
            reasons.append(str(error))
        return Verdict(
            candidate.name, "refused" if reasons else "passed", reasons, candidate.metrics, run_id=run_id
        )

    def _version_of(self, candidate: Candidate, run_id: str) -> str:
        stated = self.controls.written_into(read_json(candidate.bundle.folder / SPEC_FILE))
        tags = bundle_tags(stated)
        if existing := self.store.version_with(tags["identity"]):
            return existing
        tags |= {"model": candidate.name, **evaluation_tags(candidate.metrics)}
        with tempfile.TemporaryDirectory() as staging:
            folder = candidate.bundle.copy_to(Path(staging) / "bundle").folder
            write_atomically(folder / SPEC_FILE, spec_text(stated))
            save_model(Bundle.open(folder), candidate.evaluated / PROBES_FOLDER, Path(staging) / "model")
            return self.store.add_version(run_id, Path(staging) / "model", self.provenance.tags | tags)

    def _require_whole_champion(self, passed: list[Verdict]) -> None:
        """No model takes the place of a champion that it could not meet, unless a person says so."""
        if not (champion := self._champion):
            return
        try:
            with sound_copy(self.store, champion) as files:
                Model(Bundle.open(files / integrity.BUNDLE))
        except BundleError as error:
            ways = self._ways_past(champion, [verdict.version for verdict in passed if verdict.version])
            raise GestureError(
                f"The champion of {self.store.task}, version {champion}, cannot be used: {error}. "
                f"Restore it from a backup, or {ways}."
            ) from error

    def _ways_past(self, champion: str, passed: list[str]) -> str:
        task, withdrawn = self.store.task, aliases.withdrawn(self.store)
        ways = []
        if (earlier := aliases.way_back(self.store, [champion])) and not fault_of(self.store, earlier):
            ways.append(f"run `gestures rollback {task}`")
        for version in passed:
            is_withdrawn = self.store.version(version).tags["behaviour"] in withdrawn
            if version != champion and not is_withdrawn and not fault_of(self.store, version):
                ways.append(f"run `gestures promote {task}/{version}`")
                break
        return ", or ".join(ways) or "train a model that passes the gate, and `gestures promote` it"

    def _give_champion_controls(self, passed: list[Verdict]) -> None:
        """Whichever model won, or none: commands and events are the user's to set, and no contest's."""
        if not (champion := self._champion):
            return
        task = self.store.task
        try:
            version = with_controls(self.store, champion, self.controls)
        except NoWakeGestureError as error:
            way = (
                f"run `gestures promote {task}/{passed[0].version}`"
                if passed
                else "train a model that knows the gesture and passes the gate"
            )
            raise GestureError(
                f"{error}. It stays the champion, with the commands and events that it had, because no model "
                f"replaced it: `gestures models {task}` and the runs' verdicts say why. "
                f"Change tasks.{task}.events.wake in params.yaml, or {way}. Then run `dvc repro`."
            ) from error
        if version != champion:
            reason = self._promote_same_model(champion, version)
            say(f"{self.store.name}: version {version} is the champion: {reason}")

    def _promote_same_model(self, champion: str, version: str) -> str:
        reason = f"the same model, with new {changes_between(self.store, champion, version)}"
        aliases.promote(self.store, version, reason)
        return reason

    def _settle_aliases(self, ranked: list[tuple[Candidate, Verdict]]) -> None:
        """Only the best on validation data meets the champion: more tries would mine the test."""
        withdrawn = aliases.withdrawn(self.store)
        contested = has_challenger = False
        for candidate, verdict in ranked:
            assert verdict.version
            champion = self._champion
            try:
                if verdict.version == champion:
                    verdict.outcome = "champion"
                elif candidate.bundle.behaviour in withdrawn:
                    verdict.reasons.append("was rolled back, so only `gestures promote` can bring it back")
                    continue
                elif champion and aliases.is_same_model(self.store, champion, verdict.version):
                    reason = self._promote_same_model(champion, verdict.version)
                    verdict.outcome, verdict.reasons, verdict.promoted = "champion", [reason], True
                elif not contested:
                    self._challenge(candidate, verdict, champion)
                if verdict.outcome == "passed" and not has_challenger:
                    aliases.name_challenger(self.store, verdict.version)
                    verdict.outcome, has_challenger = "challenger", True
                contested = True
            except BundleError as error:
                verdict.outcome, verdict.reasons = "refused", [str(error)]

    def _challenge(self, candidate: Candidate, verdict: Verdict, champion: str | None) -> None:
        result = self._contest(candidate, champion) if champion else Result(True, self._unopposed(candidate))
        verdict.reasons, verdict.contest = result.reasons, result.numbers
        if result.wins and verdict.version:
            aliases.promote(self.store, verdict.version, verdict.in_words)
            verdict.outcome, verdict.promoted = "champion", True

    def _unopposed(self, candidate: Candidate) -> list[str]:
        if not (retired := self.store.aliases().get("champion")):
            return ["the first to pass the gate"]
        labels, _ = controls_of(self.store, retired) or ([], None)
        lost = [one for one in labels if self.gate.renamed.get(one, one) not in candidate.bundle.spec.labels]
        return [f"takes over from the retired version {retired}", *[f"lacks {', '.join(lost)}"] * bool(lost)]

    def _contest(self, candidate: Candidate, champion: str) -> Result:
        own = candidate.entrant.answers
        both = usable(self.rows[self.rows["digest"].isin(own["digest"][own["side"] == "test"])])
        with sound_copy(self.store, champion) as files:
            stored, renamed = Bundle.open(files / integrity.BUNDLE), self.gate.renamed
            bundles = candidate.bundle, renamed_bundle(stored, renamed)
            commands, events = self.controls.commands, self.controls.events
            challenging, reigning = (
                Model(replace(one, spec=one.spec.for_app(commands, events).awake())) for one in bundles
            )
            timed = timing_files(readable_by(both, reigning.bundle.spec.input), self.cache.roots)
            own_ms, its_ms = latencies([challenging, reigning], timed) if timed else (1.0, 1.0)
            # Its own folds answered some samples that it has learned from.
            folded = [
                under_todays_labels(read_manifest(file), both, renamed)
                for file in files.glob(integrity.FOLDS)
            ]
            answers = pd.concat([*folded, score(reigning, both.assign(side="test"), self.cache)])
            seen, spec = read_manifest(files / "training" / SEEN_FILE), reigning.bundle.spec
            leans_on_renders = read_json(files / integrity.METRICS)["leans_on_renders"]
            company = self.company()
            own_events, its_events = (
                company.with_model(one) if company else None for one in (challenging, reigning)
            )
            size = reigning.bundle.megabytes
            entrant = Entrant(
                as_it_fires(answers, spec),
                seen,
                stored.spec.labels,
                leans_on_renders,
                its_ms,
                size,
                its_events,
                read_in_pairs=spec.read_in_pairs,
            )
        challenger = replace(candidate.entrant, latency_ms=own_ms, elsewhere=own_events)
        return contest(challenger, entrant, self.gate, self.controls.events.caution)

    def _record(self, verdict: Verdict) -> None:
        client = self.store.client
        if verdict.outcome == "champion" and not verdict.reasons:
            # The verdict that crowned it stands, with its numbers.
            verdict.reasons = ["stays the champion"]
            return
        text = f"{verdict.outcome}; {verdict.in_words}"[:4000]
        client.set_tag(verdict.run_id, "verdict", text)
        record = asdict(verdict) | {"gate": self.gate.model_dump()}
        client.log_dict(verdict.run_id, record, f"verdicts/{datetime.now(UTC):%Y-%m-%dT%H%M%S.%f}.json")
        if verdict.version:
            client.set_model_version_tag(self.store.name, verdict.version, "verdict", text)


def _validation_score(verdict: Verdict) -> float:
    return verdict.metrics.val.macro_f1 if verdict.metrics else -1
