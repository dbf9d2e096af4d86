# The stage graph. What it runs on is in params.yaml.
stages:
  stamp:
    desc: Check params.yaml, and note changed code, failures to retry and a changed registry.
    cmd: gestures stage stamp
    always_changed: true
    outs:
      - data/stamps: {persist: true}

  render:
    foreach: ${starter}
    do:
      desc: Render starter data.
      cmd: gestures stage render ${key}
      deps: [data/stamps/code/render]
      params: ["starter.${key}"]
      outs: ["data/starter/${key}"]

  scan:
    desc: List each source's files with their content hashes.
    cmd: gestures stage scan
    always_changed: true
    deps: [data/stamps/code/ingest, data/starter]
    outs:
      - data/listings: {persist: true}

  ingest:
    foreach: ${sources}
    do:
      desc: Read a source, and decode and track what is new in it.
      cmd: gestures stage ingest ${key}
      deps: [data/stamps/code/ingest, "data/listings/${key}.jsonl"]
      params: ["sources.${key}", "tasks.${item.task}.input", "tasks.${item.task}.labels", tracker]
      outs:
        - data/manifests/${item.task}/${key}.parquet
        - data/manifests/${item.task}/${key}.json

  validate:
    foreach: ${tasks}
    do:
      desc: Apply what was decided in review, quarantine bad samples, and stop if there are too many.
      cmd: gestures stage validate ${key}
      deps: [data/stamps/code/validate, "data/stamps/decisions/${key}", "data/manifests/${key}"]
      params: [sources]
      outs: ["data/validated/${key}.parquet", "reports/${key}/data"]

  split:
    foreach: ${tasks}
    do:
      desc: Give each person, recording or file a side for good.
      cmd: gestures stage split ${key}
      deps: [data/stamps/code/split, "data/validated/${key}.parquet"]
      params: [sources, "tasks.${key}"]
      outs:
        - data/splits/${key}.parquet
        - data/ledgers/${key}.parquet: {persist: true}
        - reports/${key}/split

  augment:
    foreach: ${tasks}
    do:
      desc: Fix how training samples are varied, and draw a preview.
      cmd: gestures stage augment ${key}
      deps: [data/stamps/code/augment, "data/splits/${key}.parquet"]
      params: ["tasks.${key}"]
      outs: ["data/augmentation/${key}.json", "reports/${key}/augmentation.jpg"]

  train:
    foreach: ${models}
    do:
      desc: Train a model and export its bundle.
      cmd: gestures stage train ${key}
      deps:
        - data/stamps/code/train
        - data/stamps/train/${key}
        - data/splits/${item.task}.parquet
        - data/augmentation/${item.task}.json
      params: ["models.${key}", tracker]
      outs: ["data/models/${item.task}/${key}"]
      plots:
        - reports/${item.task}/curves/${key}.json: {x: epoch, y: val_loss}

  evaluate:
    foreach: ${models}
    do:
      desc: Score a bundle on raw held-out files.
      cmd: gestures stage evaluate ${key}
      deps:
        - data/stamps/code/evaluate
        - data/stamps/evaluate/${key}
        - data/manifests/${item.task}
        - data/splits/${item.task}.parquet
        - data/models/${item.task}/${key}
      outs: ["reports/${item.task}/models/${key}"]
      metrics:
        - reports/${item.task}/metrics/${key}.json: {cache: false}
      plots:
        - reports/${item.task}/confusion/${key}.json: {template: confusion, x: predicted, y: label}

  register:
    foreach: ${tasks}
    do:
      desc: Log every model to MLflow, gate it, and settle the champion.
      cmd: gestures stage register ${key}
      deps:
        - data/stamps/code/register
        - data/stamps/register/${key}
        - data/stamps/models/${key}
        - reports/${key}/models
        - registry/gates.yaml
      params: ["tasks.${key}"]
      outs:
        # Persisting keeps this stage out of DVC's run cache, which would skip the registry.
        - reports/verdicts/${key}.json: {persist: true}
        - reports/${key}/leaderboard.html

  summary:
    desc: Print every model, its score and its verdict.
    cmd: gestures stage summary
    deps: [reports/verdicts]
