import json
import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import boto3
import pytest
from botocore.exceptions import BotoCoreError, ClientError
from servers import free_port, mlflow_server, running, wait_until


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    """The variables that reach an S3 server with the buckets `mlflow` and `dvc`."""
    folder, port = tmp_path_factory.mktemp("s3"), free_port()
    identity = {
        "name": "team",
        "credentials": [{"accessKey": "team", "secretKey": "team"}],
        "actions": ["Admin"],
    }
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    ports = [
        f"-{part}.port{kind}={free_port()}"
        for part in ("master", "volume", "filer")
        for kind in ("", ".grpc")
    ]
    ports += [f"-s3.port={port}", f"-s3.port.grpc={free_port()}", "-s3.port.iceberg=0"]
    options = ["-ip=127.0.0.1", f"-dir={folder}", "-s3", "-s3.config=s3.json", "-master.telemetry=false"]
    options += ["-master.volumeSizeLimitMB=128", "-volume.max=64"]
    url = f"http://127.0.0.1:{port}"
    variables = dict.fromkeys(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"), "team") | {
        "AWS_ENDPOINT_URL": url,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    with (
        running(folder, "weed", "server", *options, *ports, port=port),
        pytest.MonkeyPatch.context() as patch,
    ):
        for name, value in variables.items():
            patch.setenv(name, value)
        client = boto3.client("s3")

        def make(bucket):
            with suppress(BotoCoreError, ClientError):
                return client.create_bucket(Bucket=bucket)

        for bucket in ("mlflow", "dvc"):
            wait_until(lambda bucket=bucket: make(bucket), 60, "the S3 server")
        yield client


@pytest.fixture(scope="session")
def postgres():
    # PostgreSQL refuses to run as root, and another user cannot enter pytest's folders.
    user, port = "nobody" if os.geteuid() == 0 else None, free_port()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if user:
            shutil.chown(folder, user)
        subprocess.run(["initdb", "-D", "db", "-U", "team", "-A", "trust"], cwd=folder, user=user, check=True)
        with running(
            folder, "postgres", "-D", "db", "-p", port, "-h", "127.0.0.1", "-k", "", port=port, user=user
        ):
            yield f"postgresql+psycopg2://team@127.0.0.1:{port}/postgres"


@pytest.fixture(scope="session")
def team(s3, postgres, tmp_path_factory):
    """The two variables that make a workspace use the team's servers."""
    folder, mlflow_port, prefect_port = tmp_path_factory.mktemp("servers"), free_port(), free_port()
    with ExitStack() as stack:
        stores = ("--backend-store-uri", postgres, "--artifacts-destination", "s3://mlflow")
        stack.enter_context(mlflow_server(folder, mlflow_port, *stores))
        prefect = ("prefect", "server", "start", "--host", "127.0.0.1", "--port", prefect_port)
        stack.enter_context(running(folder, *prefect, port=prefect_port))
        yield {
            "MLFLOW_TRACKING_URI": f"http://127.0.0.1:{mlflow_port}",
            "PREFECT_API_URL": f"http://127.0.0.1:{prefect_port}/api",
        }
