# `default` holds for every task. A block named after a task overrides any of its keys.
default:
  # To become a version, on the test side:
  min_macro_f1: 0.85
  min_recall: 0.7 # for every gesture
  max_false_fires: 0.1 # the share of `none` samples taken for a gesture
  max_missed: null # of gestures, when the test side is played as streams; null is 1 - min_recall
  max_false_commands_an_hour: null # in those streams; null is 1200 x max_false_fires
  min_test_samples: 5 # of every label; one with fewer has not passed
  max_latency_ms: 2000 # median CPU time from file to answer
  max_size_mb: 250
  forbidden_licences: [] # any part of a name, such as -NC- or unknown

  # To replace the champion, on test samples that neither has seen:
  significance: 0.05 # of the paired test over groups
  regression_margin: 0.05 # the most that any label or source may lose
  cheaper_by: 2 # no worse, and this many times faster or smaller, also wins
  target_source: null # better here, and no worse elsewhere, also wins; null tries each source
  allow_dropping: [] # labels that a new champion may lack
  renamed: {} # a champion's label to today's; `gestures labels` fills in both of these
  synthetic_margin: 0.25 # the lead that a pixel model needs if it knows a gesture only from renders

# pose:
#   max_latency_ms: 100
