"""The registered model behind `mlflow models serve`."""

import base64

import httpx
import pytest
from servers import free_port, running

from gesture_models import Recognizer


def test_every_request_form_gives_the_recognizers_answers(register, store, candidates, tmp_path):
    register("good")
    files = [
        file.read_bytes() for file in sorted((candidates["good"].evaluated / "probes").glob("*.png"))[:2]
    ]
    expected = [Recognizer.load("pose").predict(file).scores for file in files]
    assert expected[0] != expected[1]
    # As MLflow's own example, and as the `base64` program, which wraps its lines.
    texts = [base64.b64encode(files[0]).decode(), base64.encodebytes(files[1]).decode()]
    records = [{"media": text} for text in texts]

    port = free_port()
    model = ("-m", f"{store.location('1')}/model", "--env-manager", "local")
    with running(tmp_path, "mlflow", "models", "serve", *model, "-h", "127.0.0.1", "-p", port, port=port):

        def post(body):
            return httpx.post(f"http://127.0.0.1:{port}/invocations", json=body, trust_env=False, timeout=120)

        def scores(body):
            answer = post(body)
            assert answer.is_success, (list(body), answer.text[-300:])
            return [pytest.approx(row["scores"]) for row in answer.json()["predictions"]]

        assert scores({"dataframe_records": records}) == expected
        assert (
            scores({"dataframe_split": {"columns": ["media"], "data": [[one] for one in texts]}}) == expected
        )
        for form in ("inputs", "instances"):
            for rows in (texts, records, [[text] for text in texts]):
                assert scores({form: rows, "params": {"mirrored": False}}) == expected
            assert scores({form: texts[0]}) == expected[:1]
            for bad, cause in (
                ("abcde", "input 1: not valid base64"),
                ("abcd", "input 1: "),
                (None, "NoneType"),
            ):
                refusal = post({form: [texts[0], bad]})
                assert refusal.status_code == 400 and cause in refusal.text
