from contextlib import ExitStack

import boto3
import pytest
from servers import free_port, mlflow_server, prefect_server
from team.stores import make_buckets, postgres_server, s3_server, s3_variables


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    """A client of an S3 server with the buckets `mlflow` and `dvc`, which the environment names."""
    folder, port = tmp_path_factory.mktemp("s3"), free_port()
    with s3_server(folder, "127.0.0.1", port), pytest.MonkeyPatch.context() as patch:
        for name, value in s3_variables("127.0.0.1", port).items():
            patch.setenv(name, value)
        make_buckets(folder, ["mlflow", "dvc"])
        yield boto3.client("s3")


@pytest.fixture(scope="session")
def postgres():
    with postgres_server(port := free_port()):
        yield f"postgresql+psycopg2://team@127.0.0.1:{port}/postgres"


@pytest.fixture(scope="session")
def team(s3, postgres, tmp_path_factory):
    """The two variables that make a workspace use the team's servers."""
    folder, port = tmp_path_factory.mktemp("servers"), free_port()
    with ExitStack() as stack:
        stores = ("--backend-store-uri", postgres, "--artifacts-destination", "s3://mlflow")
        stack.enter_context(mlflow_server(folder, port, *stores))
        prefect = stack.enter_context(prefect_server(folder))
        yield {"MLFLOW_TRACKING_URI": f"http://127.0.0.1:{port}", "PREFECT_API_URL": prefect.api}
