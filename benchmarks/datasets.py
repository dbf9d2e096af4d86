"""The table of results for the datasets example: `python -m benchmarks.datasets WORKSPACE`."""

import sys
from pathlib import Path

from gesture_models.evaluation.records import METRICS_FILE
from gesture_models.files import read_json
from gesture_models.paths import Workspace
from gesture_models.workspace.project import Project


def main(project: Project) -> None:
    print("| Task | Tested on | Test accuracy, with validation's pick in bold |\n|---|---|---|")
    for task in project.params.tasks:
        recipes = project.params.models_of(task)
        results = {
            name: read_json(project.workspace.evaluated(task, name) / METRICS_FILE) for name in recipes
        }
        picked = max(results, key=lambda name: results[name]["val"]["macro_f1"])
        # Where a source is pinned to the test side, it alone is the exam.
        exam = next(
            (name for name, source in project.params.sources_of(task).items() if source.side == "test"), None
        )
        scores = {
            name: own["test"]["by_source"][exam] if exam else own["test"] for name, own in results.items()
        }
        cells = []
        for name in sorted(scores, key=lambda name: -scores[name]["accuracy"]):
            model = f"`{recipes[name].architecture}`" + ("" if recipes[name].augment else " unaugmented")
            cell = f"{model} {scores[name]['accuracy']:.1%}"
            cells.append(f"**{cell}**" if name == picked else cell)
        note = (
            f"{scores[picked]['samples']} samples of the test-only source {exam}"
            if exam
            else results[picked]["test"]["note"]
        )
        print(f"| {task} | {note} | {', '.join(cells)} |")


if __name__ == "__main__":
    main(Project.of(Workspace.at(Path(sys.argv[1]))))
