from gesture_models.pipeline import jobs
from gesture_models.pipeline.orchestration import Limits
from prefect import flow


@flow(name="train")
def train(workspace: str | None = None, candidates: list[str] | None = None) -> list[str]:
    """Train the stale models, or only `candidates`."""
    return jobs.run_step("train", workspace, Limits(candidates))


if __name__ == "__main__":
    jobs.run_as_script(train)
