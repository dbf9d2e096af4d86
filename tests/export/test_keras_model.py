import numpy as np
import onnx
import pytest

from gesture_models import GestureError
from gesture_models.architectures.backend import start_tensorflow
from gesture_models.evaluation.feature_maps import draw_feature_maps, layer_names, layer_output
from gesture_models.export.keras_model import to_onnx


def chain(tensor, *layers):
    for layer in layers:
        tensor = layer(tensor)
    return tensor


def clip_layers(layers, clips):
    return chain(
        clips,
        layers.Conv3D(4, 3, strides=2, padding="same", activation="relu"),
        layers.BatchNormalization(),
        layers.Conv3D(3, (2, 1, 3), use_bias=False),
        layers.MaxPooling3D(3, strides=2, padding="same"),
        layers.GlobalMaxPooling3D(),
    )


def picture_layers(layers, pictures):
    first = chain(pictures, layers.Rescaling(2, -1), layers.Conv2D(4, 2, padding="same", name="first"))
    second = layers.Conv2D(4, 3, padding="same", activation="softmax")(first)
    joined = layers.Concatenate()([layers.Add()([first, second]), pictures])
    return chain(joined, layers.MaxPooling2D(), layers.Dropout(0.5), layers.Flatten())


def sequence_layers(layers, steps):
    return chain(
        steps,
        layers.Conv1D(4, 3, strides=2, padding="same"),
        layers.BatchNormalization(scale=False),
        layers.Activation("tanh"),
        layers.GRU(6),
        layers.Reshape((3, 2)),
        layers.LSTM(4),
    )


def make(body, shape):
    start_tensorflow()
    import keras

    keras.backend.clear_session(free_memory=False)
    keras.utils.set_random_seed(0)
    inputs = keras.Input(shape, name="input")
    scores = keras.layers.Dense(3, "softmax", name="scores")(body(keras.layers, inputs))
    model, rng = keras.Model(inputs, scores), np.random.default_rng(0)
    model.set_weights([each + rng.uniform(-0.2, 0.2, each.shape) for each in model.get_weights()])
    return model, rng.normal(size=shape).astype(np.float32)


def save(model, folder):
    file = folder / "model.onnx"
    file.write_bytes(to_onnx(model).SerializeToString())
    return file


@pytest.mark.parametrize(
    ("body", "shape"),
    [
        (clip_layers, (8, 9, 10, 3)),
        (picture_layers, (7, 8, 2)),
        (sequence_layers, (9, 3)),
    ],
)
def test_every_layer_matches_keras_quietly_and_repeatably(tmp_path, capfd, body, shape):
    model, sample = make(body, shape)
    import keras

    sample[-1] = 0
    file = save(model, tmp_path)
    assert capfd.readouterr() == ("", "")
    onnx.checker.check_model(file)
    assert to_onnx(make(body, shape)[0]).SerializeToString() == file.read_bytes()
    names = layer_names(file)
    assert (names[0], names[-1]) == ("input", "scores")
    outputs = {layer.name: layer.output for layer in model.layers[1:] if layer.name in names}
    for name, expected in keras.Model(model.input, outputs)(sample[None]).items():
        np.testing.assert_allclose(layer_output(file, name, sample), expected[0], atol=1e-4, err_msg=name)


def test_a_layer_with_no_writer_is_named():
    def body(layers, values):
        import tensorflow as tf

        return layers.Lambda(tf.math.digamma, name="exotic")(values)

    with pytest.raises(GestureError, match=r"cannot export the layer exotic: .* no writer"):
        to_onnx(make(body, (4,))[0])


def test_a_sheet_has_a_tile_for_each_channel(tmp_path):
    model, _ = make(picture_layers, (8, 8, 2))
    picture = np.zeros((8, 8, 2), np.float32)
    picture[:4, :, 0] = picture[:, :4, 1] = 1
    sheet = draw_feature_maps(save(model, tmp_path), "input", picture)
    height, width = sheet.shape[:2]
    is_bright = sheet[height // 4 :: height // 2, width // 8 :: width // 4, 1] > 128
    assert is_bright.tolist() == [[True, True, True, False], [False, False, True, False]]


def test_feature_map_mistakes_are_explained(tmp_path):
    model, picture = make(picture_layers, (8, 8, 2))
    file = save(model, tmp_path)
    with pytest.raises(GestureError, match=r"no layer 'frist'\. Layers: input, rescaling, first, "):
        draw_feature_maps(file, "frist", picture)
    with pytest.raises(GestureError, match=r"shape \(8, 8, 2\), not \(4, 8, 2\)"):
        draw_feature_maps(file, "first", picture[:4])
    file.write_bytes(b"not a model")
    with pytest.raises(GestureError, match="not a readable ONNX model"):
        layer_names(file)
