"""A registry that is PostgreSQL itself, with no MLflow server."""

import signal

from servers import free_port
from team.stores import postgres_server
from workspaces import run


def test_a_database_that_hangs_is_given_up_on(tmp_path):
    with postgres_server(port := free_port()) as server:
        uri = f"postgresql+psycopg2://team:secret@127.0.0.1:{port}/postgres"
        absent = run(tmp_path, "gestures", "export", "pose", "bundle", status=2, MLFLOW_TRACKING_URI=uri)
        assert "gesture-pose@champion is not in" in absent.stderr
        server.send_signal(signal.SIGSTOP)
        hung = run(tmp_path, "gestures", "models", status=75, MLFLOW_TRACKING_URI=uri)
        server.send_signal(signal.SIGCONT)
    assert "timed out" in hung.stderr and "secret" not in hung.stderr
