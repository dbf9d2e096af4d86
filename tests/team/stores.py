"""PostgreSQL and S3. `on` is a command prefix that runs them on another host."""

import json
import os
import shutil
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from servers import free_port, running, wait_until
from workspaces import run

MAKE_BUCKETS = """
import sys, time, boto3
from botocore.exceptions import BotoCoreError, ClientError
for bucket in sys.argv[1:]:
    for _ in range(120):
        try:
            boto3.client("s3").create_bucket(Bucket=bucket)
            break
        except (BotoCoreError, ClientError):
            time.sleep(0.5)
    else:
        sys.exit("gave up waiting for the S3 server")
"""


def s3_variables(host, port):
    return dict.fromkeys(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"), "team") | {
        "AWS_ENDPOINT_URL": f"http://{host}:{port}",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }


def s3_server(folder, address, port, on=()):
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
    options = [f"-ip={address}", f"-dir={folder}", "-s3", "-s3.config=s3.json", "-master.telemetry=false"]
    options += ["-master.volumeSizeLimitMB=128", "-volume.max=64"]
    return running(folder, *on, "weed", "server", *options, *ports)


def make_buckets(folder, names, on=(), **variables):
    run(folder, *on, sys.executable, "-c", MAKE_BUCKETS, *names, **variables)


@contextmanager
def postgres_server(port, on=()):
    """With the user `team` and the database `postgres`."""
    # PostgreSQL refuses to run as root, and another user cannot enter pytest's folders.
    is_root = os.geteuid() == 0
    on = (*on, "setpriv", "--reuid=nobody") if is_root else on
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if is_root:
            shutil.chown(folder, "nobody")
        run(folder, *on, "initdb", "-D", "db", "-U", "team", "-A", "trust")
        with running(folder, *on, "postgres", "-D", "db", "-p", port, "-h", "127.0.0.1", "-k", "") as server:
            wait_until(lambda: "ready to accept" in server.log.read_text(), 120, f"PostgreSQL; {server.log}")
            yield server
