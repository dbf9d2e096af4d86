from servers import wait_until

from gesture_models.serve.catalogue import Catalogue
from gesture_models.serve.traffic import challengers


def test_a_shadow_follows_the_challenger_alias_as_it_comes_and_goes(register, store, monkeypatch, capsys):
    monkeypatch.setattr(challengers, "SECONDS_BETWEEN_LOOKS", 0.05)
    register("good")
    store.client.copy_model_version("models:/gesture-pose/1", "gesture-pose")
    shadows = challengers.Challengers(Catalogue([]), [], by_alias=True)
    shadows.start()
    try:
        for version in ("2", "1", None):
            store.set_alias("challenger", version)
            wanted = [version] * bool(version)
            wait_until(
                lambda wanted=wanted: [one.version for one in [*shadows.models.values()]] == wanted,
                60,
                version,
            )
    finally:
        shadows.stop()
    assert "Shadowing pose with version 2" in capsys.readouterr().err
