from gesture_models.pipeline import jobs
from gesture_models.pipeline.orchestration import Limits
from prefect import flow


@flow(name="evaluate")
def evaluate(workspace: str | None = None, candidates: list[str] | None = None) -> list[str]:
    """Score the stale models, or only `candidates`."""
    return jobs.run_step("evaluate", workspace, Limits(candidates))


if __name__ == "__main__":
    jobs.run_as_script(evaluate)
