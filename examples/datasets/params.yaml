# Every reference model on the public sets that suit it. `make datasets DATA=DIR` links DIR as data/external.
tasks:
  silhouettes:
    input: clips
    labels: [LeftSwipe, RightSwipe, SwipeUp, SwipeDown, ThumbsUp, ThumbsDown, OpeningFist, ClosingFist]
    split: {val: 0.1, test: 0.2}
    augment: {rotate: 10, light: 0, distort: 0}
  sign_words:
    input: clips
    labels: [accident, call, doctor, help, hot, lose, pain, thief]
    split: {val: 0.1, test: 0.2}
    augment: {rotate: 8, distort: 0, mirror: false}
  sign_digits:
    input: stills
    labels: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
    split: {val: 0.1, test: 0.2}
    augment: {mirror: false}
  postures: &postures
    input: stills
    labels: [ok, peace, punch, stop]
    augment: {mirror: false, light: 0, distort: 0}
  postures_random: *postures
  leap: &leap
    input: stills
    labels: [palm, l, fist, fist_moved, thumb, index, ok, palm_moved, c, down]
    split: {val: 0.1, test: 0.2}
    augment: {mirror: false, rotate: 8, distort: 0}
  leap_random: *leap
  count: &count
    input: stills
    labels: [0, 1, 2, 3, 4, 5]
    augment: {rotate: 30}
  count_one_source: *count

sources:
  silhouettes: {kind: folder, path: data/external/silhouettes, task: silhouettes, mirrored: true, track_hands: false}
  sign_words: {kind: folder, path: data/external/sign_words, task: sign_words, pattern: "{person}/{label}/*", licence: CC-BY-4.0}
  # A student's ten digits have consecutive numbers, so blocks of 50 hold about five students each.
  sign_digits: {kind: folder, path: data/external/sign_digits, task: sign_digits, pattern: "Dataset/{label}/*", block_size: 50, licence: Apache-2.0}
  # A repeated first letter marks another recording. One whole recording of each pose is the test.
  postures: &postures_source
    kind: folder
    path: data/external/postures
    task: postures
    pattern: '^imgfolder_b/(?:ii|iii|nn|pp|ss)?(?P<label>ok|peace|punch|stop|nothing)\d+\.png'
    labels: {nothing: none}
    track_hands: false
    licence: MIT
  postures_test:
    <<: *postures_source
    pattern: '^imgfolder_b/[inps](?P<label>ok|peace|punch|stop|nothing)\d+\.png'
    side: test
  postures_random:
    <<: *postures_source
    task: postures_random
    pattern: '^imgfolder_b/[inps]*(?P<label>ok|peace|punch|stop|nothing)\d+\.png'
    group_by: file
  leap: {kind: leap, path: data/external/leapGestRecog, task: leap}
  leap_random: {kind: leap, path: data/external/leapGestRecog, task: leap_random, group_by: file}

  count_test: &count_test {kind: folder, path: data/external/finger_counts, task: count, side: test, licence: Apache-2.0}
  count_hagrid: &count_hagrid
    kind: hagrid
    path: data/external/hagrid
    task: count
    official_split: false
    labels: {fist: 0, one: 1, peace: 2, three: 3, three2: 3, four: 4, palm: 5, call: null, dislike: null, like: null, mute: null, ok: null, peace_inverted: null, rock: null, stop: null, stop_inverted: null, two_up: null, two_up_inverted: null, no_gesture: null}
  count_crops: {<<: *count_hagrid, path: data/external/hagrid_crops, cap: 150}
  count_digits:
    kind: folder
    path: data/external/sign_digits
    task: count
    pattern: "Dataset/{label}/*"
    labels: {"0": null, "6": 3, "7": null, "8": null, "9": null}
    block_size: 50
    licence: Apache-2.0
  count_senz3d:
    kind: senz3d
    path: data/external/senz3d
    task: count
    labels: {G1: 5, G2: 2, G3: 3, G5: 0, G7: 1, G8: 4, G4: null, G6: null, G9: null, G10: null, G11: null}
    side: train
  count_rendered:
    kind: folder
    path: data/starter/poses
    task: count
    pattern: '^(?P<person>[^/]+)/(?P<label>fist|point_up|peace|three|three2|four|open_palm)/.*'
    labels: {fist: 0, point_up: 1, peace: 2, three: 3, three2: 3, four: 4, open_palm: 5}
    side: train
  one_source_test: {<<: *count_test, task: count_one_source}
  one_source_hagrid: {<<: *count_hagrid, task: count_one_source}

models:
  silhouettes_motion_net: &motion_net
    task: silhouettes
    architecture: motion_net
    input: {size: 48, frames: 12}
    training: &clip_training {epochs: 30, batch_size: 16, learning_rate: 0.003, patience: 15}
  silhouettes_conv3d: &conv3d
    task: silhouettes
    architecture: conv3d
    input: {size: 32, frames: 16}
    options: {subtract_background: true, dropout: 0.2, block_dropout: 0}
    training: *clip_training
  silhouettes_cnn_gru: &cnn_gru {task: silhouettes, architecture: cnn_gru, input: &wide_clip {size: 64, frames: 12}, options: &moving {subtract_background: true, dropout: 0.1}, training: *clip_training}
  silhouettes_cnn_lstm: &cnn_lstm {task: silhouettes, architecture: cnn_lstm, input: *wide_clip, options: *moving, training: *clip_training}
  sign_words_motion_net: {<<: *motion_net, task: sign_words, training: {epochs: 60, batch_size: 16, learning_rate: 0.003, patience: 30, plateau_patience: 10}}
  sign_words_conv3d: {<<: *conv3d, task: sign_words}
  sign_words_cnn_gru: {<<: *cnn_gru, task: sign_words}
  sign_words_cnn_lstm: {<<: *cnn_lstm, task: sign_words}
  sign_words_track_net: {task: sign_words, architecture: track_net, training: {epochs: 80, batch_size: 16, learning_rate: 0.002, patience: 25, plateau_patience: 10}}

  sign_digits_landmark_mlp: {task: sign_digits, architecture: landmark_mlp, training: {epochs: 50, batch_size: 64, learning_rate: 0.002}}
  sign_digits_landmark_svm: {task: sign_digits, architecture: landmark_svm}
  sign_digits_finger_rules:
    task: sign_digits
    architecture: finger_rules
    options: {labels: {point_up: 1, peace: 2, three2: 3, four: 4, open_palm: 5, three: 6, ok: 9}}
  sign_digits_deep_cnn: {task: sign_digits, architecture: deep_cnn, input: {size: 32, scale: percentile}, training: &still_training {epochs: 12}}
  sign_digits_leap_cnn: {task: sign_digits, architecture: leap_cnn, input: {size: 64, region: hand}, training: *still_training}
  sign_digits_posture_cnn: {task: sign_digits, architecture: posture_cnn, input: {size: 32, region: hand}, training: *still_training}
  sign_digits_pixel_mlp: {task: sign_digits, architecture: pixel_mlp, training: *still_training}

  # These frames are already filtered.
  postures_posture_cnn: &posture_cnn
    task: postures
    architecture: posture_cnn
    input: &whole_frame {size: 32, region: frame, channels: gray, filter: none}
    training: &short_training {epochs: 6}
  postures_deep_cnn: &postures_deep_cnn {task: postures, architecture: deep_cnn, input: *whole_frame, training: *short_training}
  postures_leap_cnn: &postures_leap_cnn {task: postures, architecture: leap_cnn, input: {size: 64}, training: *short_training}
  postures_pixel_mlp: &postures_pixel_mlp {task: postures, architecture: pixel_mlp, input: *whole_frame, training: *short_training}
  postures_random_posture_cnn: {<<: *posture_cnn, task: postures_random}
  postures_random_deep_cnn: {<<: *postures_deep_cnn, task: postures_random}
  postures_random_leap_cnn: {<<: *postures_leap_cnn, task: postures_random}
  postures_random_pixel_mlp: {<<: *postures_pixel_mlp, task: postures_random}

  leap_leap_cnn: &leap_cnn {task: leap, architecture: leap_cnn, input: {size: 100}, training: &long_training {epochs: 40, batch_size: 8, patience: 20}}
  leap_posture_cnn: &leap_posture_cnn {task: leap, architecture: posture_cnn, input: *whole_frame, training: *long_training}
  leap_deep_cnn: &leap_deep_cnn {task: leap, architecture: deep_cnn, input: *whole_frame, training: *long_training}
  leap_pixel_mlp: &leap_pixel_mlp {task: leap, architecture: pixel_mlp, input: *whole_frame, training: *long_training}
  leap_random_leap_cnn: {<<: *leap_cnn, task: leap_random}
  leap_random_posture_cnn: {<<: *leap_posture_cnn, task: leap_random}
  leap_random_deep_cnn: {<<: *leap_deep_cnn, task: leap_random}
  leap_random_pixel_mlp: {<<: *leap_pixel_mlp, task: leap_random}

  count_deep_cnn: &count_deep_cnn {task: count, architecture: deep_cnn, input: {size: 32, scale: percentile}, training: &count_training {epochs: 40, epoch_factor: 0.95, patience: 40}}
  count_pixel_mlp: &count_pixel_mlp {task: count, architecture: pixel_mlp, training: *count_training}
  count_landmark_mlp: {task: count, architecture: landmark_mlp, training: *count_training}
  count_deep_cnn_unaugmented: {<<: *count_deep_cnn, augment: false}
  count_pixel_mlp_unaugmented: {<<: *count_pixel_mlp, augment: false}
  one_source_deep_cnn: {<<: *count_deep_cnn, task: count_one_source}
  one_source_pixel_mlp: {<<: *count_pixel_mlp, task: count_one_source}
  one_source_deep_cnn_unaugmented: {<<: *count_deep_cnn, task: count_one_source, augment: false}
  one_source_pixel_mlp_unaugmented: {<<: *count_pixel_mlp, task: count_one_source, augment: false}

starter:
  poses: {people: 20, takes: 5, seed: 0}
tracker: {max_hands: 2, second_look: true}
