# `make real DATA=DIR` links DIR as data/external. docs/datasets.md says what each folder is.
tasks:
  pose:
    input: stills
    labels: [call, fist, four, mute, ok, open_palm, peace, peace_inverted, point_up, rock, stop, stop_inverted, three, three2, thumbs_down, thumbs_up, two_up, two_up_inverted, none]
    commands: {thumbs_up: volume_up, thumbs_down: volume_down, stop: pause}
  motion:
    input: clips
    labels: [swipe_left, swipe_right, swipe_up, swipe_down, thumbs_up, thumbs_down, stop, none]
    commands:
      thumbs_up: volume_up
      thumbs_down: volume_down
      swipe_left: back_10s
      swipe_right: forward_10s
      stop: pause
    augment: {rotate: 10}
    # `make bench` holds each person out in turn, which says more than folds of the small sources would.
    split: {folds: 0}
    # An upward flick ends on a raised palm, and some other movements pass through a palm or a thumb.
    distinct: [[swipe_up, stop], [none, stop], [none, thumbs_down]]
  # All but gojo take both hands, which the run finds out from the photos.
  signs:
    input: stills
    labels: [gojo, hakari, jogo, kenjaku, megumi, naoya, ryu, suksna, yuta, none]
    # One of the four days lacks kenjaku, and seed 0 would make that the test side.
    split: {seed: 3}

sources:
  # Every full frame is scored and none is trained on. Crops and records that share a frame's
  # UUID or person follow it to the test side.
  hagrid:
    kind: hagrid
    path: data/external/hagrid
    task: pose
    side: test
  hagrid_crops:
    kind: hagrid
    path: data/external/hagrid_crops
    task: pose
  hagrid_landmarks:
    kind: hagrid
    path: data/external/hagrid_landmarks
    task: pose
  # A student's ten digits have consecutive numbers, so blocks of 50 hold about five students each.
  sign_digits:
    kind: folder
    path: data/external/sign_digits
    task: pose
    pattern: "Dataset/{label}/*"
    labels: {1: point_up, 2: peace, 3: three2, 4: four, 5: open_palm, 6: three, 9: ok, 0: none, 7: none, 8: none}
    block_size: 50
    licence: Apache-2.0
  senz3d:
    kind: senz3d
    path: data/external/senz3d
    task: pose
    labels: {G10: none, G11: none}
    side: train
  finger_counts:
    kind: folder
    path: data/external/finger_counts
    task: pose
    # Its threes are shown in both ways.
    labels: {0: fist, 1: point_up, 2: peace, 3: null, 4: four, 5: open_palm}
    side: train
    licence: Apache-2.0
  starter_poses:
    kind: folder
    path: data/starter/poses
    task: pose
    pattern: "{person}/{label}/*"
  airgesture:
    kind: folder
    path: data/external/airgesture
    task: motion
    pattern: "{split}/{label}/*"
    labels: {finger_heart: none, grab: none, noise: none, wave: none}
    mirrored: true
    licence: MIT
  utd_mhad:
    kind: folder
    path: data/external/utd_mhad
    task: motion
    pattern: "{person}/{label}/*"
    labels: {clap: none, throw: none, wave: none}
    mirrored: true
  flicks:
    kind: folder
    path: data/external/flicks
    task: motion
    pattern: "{label}/*"
    labels: {come: none, ok: none, tap: none}
    side: train
  # Real people whose hands move and mean no command.
  signing:
    kind: folder
    path: data/external/no_commands/signing
    task: motion
    label: none
    pattern: "{person}/*"
  signals:
    kind: folder
    path: data/external/no_commands/signals
    task: motion
    label: none
  everyday:
    kind: folder
    path: data/external/no_commands/everyday
    task: motion
    label: none
    pattern: "{person}/*"
    checks: {max_no_hand: 1}
  sign_words:
    kind: folder
    path: data/external/sign_words
    task: motion
    pattern: "{person}/{label}/*"
    labels: {accident: none, call: none, doctor: none, help: none, hot: none, lose: none, pain: none, thief: none}
    fps: 5
    cap: 160
    weight: 0.4
    licence: CC-BY-4.0
  starter_motions:
    kind: folder
    path: data/starter/motions
    task: motion
    pattern: "{person}/{label}/*"
  # Mostly one person, so whole days are held out.
  two_hands:
    kind: folder
    path: data/external/two_hands
    task: signs
    pattern: "{recording}/{label}/*"

models:
  hand_fusion:
    task: pose
    architecture: hand_fusion
    training: {epochs: 50, batch_size: 128, learning_rate: 0.002, plateau_patience: 4, weight_decay: 0.1}
  landmark_mlp:
    task: pose
    architecture: landmark_mlp
    training: {epochs: 60, batch_size: 64, learning_rate: 0.002}
  landmark_svm:
    task: pose
    architecture: landmark_svm
  deep_cnn:
    task: pose
    architecture: deep_cnn
    input: {size: 48}
    training: {epochs: 15}
    samples_per_epoch: 3000
  track_net:
    task: motion
    architecture: track_net
    samples_per_epoch: 4500
    training: {epochs: 45, batch_size: 64, learning_rate: 0.003, epoch_factor: 0.925, patience: 45, plateau_patience: 45, weight_decay: 0.1, class_balance: 0.6, keep: last}
  motion_net:
    task: motion
    architecture: motion_net
    input: {size: 48, frames: 12}
    training: {epochs: 12, batch_size: 16, learning_rate: 0.003}
  hand_pair:
    task: signs
    architecture: hand_pair
    samples_per_epoch: 4000
    training: {epochs: 30, batch_size: 64, learning_rate: 0.003, epoch_factor: 0.9, patience: 30, plateau_patience: 30, weight_decay: 0.1, keep: last}

starter:
  poses: {people: 20, takes: 5, seed: 0}
  motions: {people: 24, takes: 2, seed: 0}

tracker: {max_hands: 2, second_look: true}
