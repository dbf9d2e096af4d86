from gesture_models.pipeline import jobs
from prefect import flow


@flow(name="validate")
def validate(workspace: str | None = None) -> list[str]:
    """Check the data, and publish its report."""
    return jobs.run_step("validate", workspace)


if __name__ == "__main__":
    jobs.run_as_script(validate)
