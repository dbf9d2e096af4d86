import sys

from serve.footage import swipe
from workspaces import REPOSITORY, run

from gesture_models.registry.store import TaskStore, open_registry
from gesture_models.runtime.bundle import Bundle
from gesture_models.runtime.store.lookup import BUNDLE_IN_MODEL
from gesture_models.vision.encoding import write_video


def test_the_remote_pulls_both_champions_and_follows_a_swipe(bundles, with_empty_registry, tmp_path):
    with open_registry(with_empty_registry(tmp_path)) as (client, address):
        for task, folder in bundles.items():
            store = TaskStore(client, address, task)
            Bundle.open(folder).copy_to(tmp_path / task / "model" / BUNDLE_IN_MODEL)
            version = store.add_version(
                store.log_run(task, task, {}, [], {}, {}), tmp_path / task / "model", {}
            )
            client.set_registered_model_alias(store.name, "champion", version)
    write_video(video := tmp_path / "swipe.mp4", *swipe("swipe_left"))
    result = run(
        tmp_path, sys.executable, REPOSITORY / "examples/tv_remote.py", video, MLFLOW_TRACKING_URI=address.uri
    )
    assert "swipe_left: " in result.stdout and " at 50 s" in result.stdout.splitlines()[-1]
