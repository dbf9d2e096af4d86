from gesture_models.pipeline import jobs
from prefect import flow


@flow(name="split")
def split(workspace: str | None = None) -> list[str]:
    """Give each group its side."""
    return jobs.run_step("split", workspace)


if __name__ == "__main__":
    jobs.run_as_script(split)
