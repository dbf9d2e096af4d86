from gesture_models.pipeline import jobs
from gesture_models.pipeline.orchestration import Limits
from prefect import flow


@flow(name="retrain")
def retrain(
    workspace: str | None = None,
    candidates: list[str] | None = None,
    budget_minutes: float | None = None,
    warm_start: bool = False,
    scheduled: bool = False,
) -> list[str]:
    """The whole pipeline, from raw data to champions. A `scheduled` run takes its limits from params.yaml."""
    limits = Limits.scheduled(workspace) if scheduled else Limits(candidates, budget_minutes, warm_start)
    return jobs.retrain(workspace, limits)


if __name__ == "__main__":
    jobs.run_as_script(retrain)
