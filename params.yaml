# The one file to edit. docs/data.md and docs/models.md list every key.

# A task is one registered model, gesture-<task>. `none` means no hand, or no known gesture.
tasks:
  pose:
    input: stills
    labels: [call, fist, four, mute, ok, open_palm, peace, peace_inverted, point_up, rock, stop, stop_inverted, three, three2, thumbs_down, thumbs_up, two_up, two_up_inverted, none]
    commands: {thumbs_up: volume_up, thumbs_down: volume_down, stop: pause} # fist: "key:space" for `watch --keys`
    split: {val: 0.15, test: 0.15, seed: 0}
    # Each is a limit, and 0 turns it off. `rotate` is in degrees. See reports/pose/augmentation.jpg.
    augment: {mirror: true, rotate: 15, crop: 0.1, zoom: 0.1, distort: 0.1, light: 0.25, seed: 0}
  motion:
    input: clips
    # Left is the performer's left. Mirroring a clip swaps swipe_left and swipe_right.
    labels: [swipe_left, swipe_right, swipe_up, swipe_down, thumbs_up, thumbs_down, stop, none]
    commands:
      thumbs_up: volume_up
      thumbs_down: volume_down
      swipe_left: back_10s
      swipe_right: forward_10s
      stop: pause
    split: {val: 0.15, test: 0.15, seed: 0}
    augment: {mirror: true, rotate: 10, crop: 0.1, zoom: 0.1, distort: 0.1, light: 0.25, seed: 0}

# Add your own with `gestures sources add`.
sources:
  starter_poses:
    kind: folder
    path: data/starter/poses
    task: pose
    pattern: "{person}/{label}/*"
  starter_motions:
    kind: folder
    path: data/starter/motions
    task: motion
    pattern: "{person}/{label}/*"

# Inputs are small here, so that all of them train in minutes. Remove `input` for the reference size.
models:
  hand_fusion:
    task: pose
    architecture: hand_fusion
    training: {epochs: 50, batch_size: 64, learning_rate: 0.002, plateau_patience: 5, weight_decay: 0.1}
  landmark_mlp:
    task: pose
    architecture: landmark_mlp
    training: {epochs: 50, batch_size: 64, learning_rate: 0.002}
  landmark_svm:
    task: pose
    architecture: landmark_svm
  finger_rules:
    task: pose
    architecture: finger_rules
  deep_cnn:
    task: pose
    architecture: deep_cnn
    input: {size: 32, scale: percentile}
    training: {epochs: 10, batch_size: 32, learning_rate: 0.001}
  pixel_mlp:
    task: pose
    architecture: pixel_mlp
    training: {epochs: 12, batch_size: 32, learning_rate: 0.001}
  leap_cnn:
    task: pose
    architecture: leap_cnn
    input: {size: 32, region: hand, channels: color, scale: percentile}
    options: {pool: 2}
    training: {epochs: 10, batch_size: 32, learning_rate: 0.003}
  posture_cnn:
    task: pose
    architecture: posture_cnn
    input: {size: 32, region: hand, filter: binary}
    training: {epochs: 8, batch_size: 32, learning_rate: 0.002}
  track_net:
    task: motion
    architecture: track_net
    samples_per_epoch: 4500
    training: {epochs: 30, batch_size: 64, learning_rate: 0.003, epoch_factor: 0.89, patience: 30, plateau_patience: 30, weight_decay: 0.1, class_balance: 0.6, keep: last}
  motion_net:
    task: motion
    architecture: motion_net
    input: {size: 48, frames: 12}
    training: {epochs: 10, batch_size: 16, learning_rate: 0.003}
  conv3d:
    task: motion
    architecture: conv3d
    input: {size: 32, frames: 8}
    options: {subtract_background: true, dropout: 0.2, block_dropout: 0}
    training: {epochs: 15, batch_size: 16, learning_rate: 0.002}
  cnn_gru:
    task: motion
    architecture: cnn_gru
    input: {size: 32, frames: 8}
    options: {subtract_background: true, dropout: 0.1}
    training: {epochs: 15, batch_size: 16, learning_rate: 0.002}
  cnn_lstm:
    task: motion
    architecture: cnn_lstm
    input: {size: 32, frames: 8}
    options: {subtract_background: true, dropout: 0.1}
    training: {epochs: 15, batch_size: 16, learning_rate: 0.003}

# Rendered hands, so that everything runs before you have data. Real data takes over picking and gating.
starter:
  poses: {people: 20, takes: 5, seed: 0}
  motions: {people: 24, takes: 2, seed: 0}

tracker:
  max_hands: 2
  second_look: true # look again at parts of a picture in which no hand was found

# `gestures schedule` runs the retrain flow. See docs/scheduling.md.
schedule:
  cron: "0 3 * * *"
  timezone: UTC
