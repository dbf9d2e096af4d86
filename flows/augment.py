from gesture_models.pipeline import jobs
from prefect import flow


@flow(name="augment")
def augment(workspace: str | None = None) -> list[str]:
    """Fix the augmentation, and draw its preview."""
    return jobs.run_step("augment", workspace)


if __name__ == "__main__":
    jobs.run_as_script(augment)
