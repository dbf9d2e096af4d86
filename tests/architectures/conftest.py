import pytest

from gesture_models.architectures.backend import start_tensorflow


@pytest.fixture(scope="session")
def keras():
    start_tensorflow()
    import keras

    return keras


@pytest.fixture(scope="session")
def scores_of():
    import onnxruntime

    def run(model, inputs):
        session = onnxruntime.InferenceSession(model.SerializeToString())
        return session.run(["scores"], {"input": inputs})[0]

    return run
