from gesture_models.pipeline import jobs
from prefect import flow


@flow(name="ingest")
def ingest(workspace: str | None = None) -> list[str]:
    """Read every source into a manifest, decoding only what is new."""
    return jobs.run_step("ingest", workspace)


if __name__ == "__main__":
    jobs.run_as_script(ingest)
