from gesture_models.pipeline import jobs
from gesture_models.pipeline.orchestration import Limits
from prefect import flow


@flow(name="register")
def register(workspace: str | None = None, candidates: list[str] | None = None) -> list[str]:
    """Gate the models, and settle each champion."""
    return jobs.run_step("register", workspace, Limits(candidates))


if __name__ == "__main__":
    jobs.run_as_script(register)
