"""The models that params.yaml can name. A new one is a file here and a line in the table."""

from gesture_models.architectures import (
    cnn_rnn,
    conv3d,
    deep_cnn,
    finger_rules,
    hand_fusion,
    hand_pair,
    landmark_mlp,
    landmark_svm,
    leap_cnn,
    motion_net,
    pixel_mlp,
    posture_cnn,
    track_net,
)
from gesture_models.architectures.contract import Architecture

ARCHITECTURES: dict[str, Architecture] = {
    "cnn_gru": cnn_rnn.CNN_GRU,
    "cnn_lstm": cnn_rnn.CNN_LSTM,
    "conv3d": conv3d.ARCHITECTURE,
    "deep_cnn": deep_cnn.ARCHITECTURE,
    "finger_rules": finger_rules.ARCHITECTURE,
    "hand_fusion": hand_fusion.ARCHITECTURE,
    "hand_pair": hand_pair.ARCHITECTURE,
    "landmark_mlp": landmark_mlp.ARCHITECTURE,
    "landmark_svm": landmark_svm.ARCHITECTURE,
    "leap_cnn": leap_cnn.ARCHITECTURE,
    "motion_net": motion_net.ARCHITECTURE,
    "pixel_mlp": pixel_mlp.ARCHITECTURE,
    "posture_cnn": posture_cnn.ARCHITECTURE,
    "track_net": track_net.ARCHITECTURE,
}
