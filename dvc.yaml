# One graph for every study. It expands over the maps in params.yaml, so a new study needs no change here.
#
# DVC does not follow imports, so each stage lists the code that it imports; a test holds the lists true.
# `exec` makes the stage DVC's own child, so that it can notice when DVC has died.
vars:
  - workspace_format: 1  # raised when a stage below changes; `skewlab init .` then rewrites those stages
stages:
  label:
    foreach: ${labels}
    do:
      desc: Split unlabelled text by group, grow a word list on the training side, and label with it.
      cmd: exec skewlab stage label@${key}
      params:
        - labels.${key}
        - studies.${item.study}.seed
      deps:
        - ${item.data.path}
        - tasks/skewlab/pins/results.txt
        - tasks/skewlab/base
        - tasks/skewlab/data
        - tasks/skewlab/crawl
        - tasks/skewlab/studies
        - tasks/skewlab/labelling
        - tasks/skewlab/stages/store.py
        - tasks/skewlab/stages/label.py
      outs:
        - work/${item.study}/labelled
        - reports/${item.study}/lexicon.csv: {cache: false}

  prepare:
    foreach: ${studies}
    do:
      desc: Read the source of ${key} into typed rows with stable ids.
      cmd: exec skewlab stage prepare@${key}
      params:
        - studies.${key}.data
      deps:
        - ${item.data.path}
        - tasks/skewlab/pins/results.txt
        - tasks/skewlab/base
        - tasks/skewlab/data
        - tasks/skewlab/crawl
        - tasks/skewlab/studies
        - tasks/skewlab/stages/store.py
        - tasks/skewlab/stages/prepare.py
        - tasks/skewlab/stages/ranking/prepare.py
      outs:
        - work/${key}/rows

  validate:
    foreach: ${studies}
    do:
      desc: Check the rows of ${key} against its Great Expectations suite.
      cmd: exec skewlab stage validate@${key}
      deps:
        - work/${key}/rows
        - expectations/${key}.json
        - tasks/skewlab/pins/results.txt
        - tasks/skewlab/base
        - tasks/skewlab/data
        - tasks/skewlab/validation
        - tasks/skewlab/stages/store.py
        - tasks/skewlab/stages/validate.py
        - tasks/skewlab/stages/ranking/store.py
        - tasks/skewlab/stages/ranking/validate.py
      outs:
        - work/${key}/validated.json
        - reports/${key}/data_docs/rows.html

  split:
    foreach: ${studies}
    do:
      desc: Split ${key} with copies and groups on one side, and check the split against the suite.
      cmd: exec skewlab stage split@${key}
      params:
        - studies.${key}.seed
        - studies.${key}.split
      deps:
        - work/${key}/rows
        - work/${key}/validated.json
        - expectations/${key}.json
        - tasks/skewlab/pins/results.txt
        - tasks/skewlab/base
        - tasks/skewlab/data
        - tasks/skewlab/validation
        - tasks/skewlab/stages/store.py
        - tasks/skewlab/stages/validate.py
        - tasks/skewlab/stages/split.py
        - tasks/skewlab/recommending
        - tasks/skewlab/stages/ranking/split.py
      outs:
        - work/${key}/split
        - reports/${key}/data_docs/split.html

  features:
    foreach: ${features}
    do:
      desc: Extract ${item.extractor} features, row by row. Nothing is learnt here, so all folds share them.
      cmd: exec skewlab stage features@${key}
      params:
        - features.${key}
      deps:
        - work/${item.study}/rows
        - work/${item.study}/validated.json
        - tasks/skewlab/pins/results.txt
        - tasks/skewlab/base
        - tasks/skewlab/data
        - tasks/skewlab/features
        - tasks/skewlab/stages/store.py
        - tasks/skewlab/stages/features.py
        - tasks/skewlab/recommending
        - tasks/skewlab/stages/ranking/store.py
        - tasks/skewlab/stages/ranking/features.py
      outs:
        - work/${item.study}/features/${key}

  train:
    foreach: ${experiments}
    do:
      desc: Fit ${item.model} under each strategy, choose on validation rows, and predict the test rows.
      cmd: exec skewlab stage train@${key}
      params:
        - experiments.${key}
        - studies.${item.study}.seed
        - studies.${item.study}.objective
      deps:
        - work/${item.study}/rows
        - work/${item.study}/split
        - work/${item.study}/features/${item.features}
        - tasks/skewlab/pins/results.txt
        - tasks/skewlab/base
        - tasks/skewlab/data
        - tasks/skewlab/features
        - tasks/skewlab/strategies
        - tasks/skewlab/models
        - tasks/skewlab/evaluation/cells.py
        - tasks/skewlab/evaluation/metrics.py
        - tasks/skewlab/training
        - tasks/skewlab/stages/store.py
        - tasks/skewlab/stages/results.py
        - tasks/skewlab/stages/train.py
        - tasks/skewlab/recommending
        - tasks/skewlab/stages/ranking/train.py
      outs:
        - work/${item.study}/experiments/${key}

  stack:
    foreach: ${stacks}
    do:
      desc: Fit ${item.model} on two inputs, each features or another experiment's held-out predictions.
      cmd: exec skewlab stage stack@${key}
      params:
        - stacks.${key}
        - studies.${item.study}.seed
        - studies.${item.study}.objective
      deps:
        - work/${item.study}/rows
        - work/${item.study}/split
        - work/${item.study}/${item.first}
        - work/${item.study}/${item.second}
        - tasks/skewlab/pins/results.txt
        - tasks/skewlab/base
        - tasks/skewlab/data
        - tasks/skewlab/features
        - tasks/skewlab/strategies
        - tasks/skewlab/models
        - tasks/skewlab/evaluation/cells.py
        - tasks/skewlab/evaluation/metrics.py
        - tasks/skewlab/training
        - tasks/skewlab/stages/store.py
        - tasks/skewlab/stages/results.py
        - tasks/skewlab/stages/train.py
      outs:
        - work/${item.study}/experiments/${key}

  report:
    foreach: ${studies}
    do:
      desc: Score every cell of ${key} on the same rows, and write the tables and the report.
      cmd: exec skewlab stage report@${key}
      params:  # the whole maps, so that a removed experiment leaves the table
        - studies.${key}
        - features
        - experiments
        - stacks
      deps:
        - work/${key}/rows
        - work/${key}/split
        - work/${key}/features
        - work/${key}/experiments
        - tasks/skewlab/pins/results.txt
        - tasks/skewlab/base
        - tasks/skewlab/data
        - tasks/skewlab/features
        - tasks/skewlab/strategies
        - tasks/skewlab/models
        - tasks/skewlab/evaluation
        - tasks/skewlab/training
        - tasks/skewlab/report
        - tasks/skewlab/stages/store.py
        - tasks/skewlab/stages/results.py
        - tasks/skewlab/stages/publishing.py
        - tasks/skewlab/stages/report.py
        - tasks/skewlab/recommending
        - tasks/skewlab/stages/ranking/store.py
        - tasks/skewlab/stages/ranking/report.py
      outs:
        - work/${key}/choice.json
        - reports/${key}/index.html
        - reports/${key}/predictions.parquet
        - reports/${key}/table.csv: {cache: false}
        - reports/${key}/table.md: {cache: false}
        - reports/${key}/table.tex: {cache: false}
        - reports/${key}/summary.json: {cache: false}
      metrics:
        - reports/${key}/metrics.json: {cache: false}
      plots:
        - reports/${key}/plots/cells.csv: {cache: false, template: bar_horizontal, x: score, y: cell}
        - reports/${key}/plots/precision_recall.csv: {cache: false, x: recall, y: precision}
        - reports/${key}/plots/calibration.csv: {cache: false, x: stated, y: observed}
        - reports/${key}/predictions.csv: {template: confusion_normalized, x: prediction, y: label}

  refit:
    foreach: ${studies}
    do:
      desc: Fit the recommended cell of ${key} on all labelled rows, for `skewlab predict`.
      cmd: exec skewlab stage refit@${key}
      deps:
        - work/${key}/choice.json
        - work/${key}/rows
        - work/${key}/split
        - work/${key}/features
        - work/${key}/experiments
        - tasks/skewlab/pins/results.txt
        - tasks/skewlab/base
        - tasks/skewlab/data
        - tasks/skewlab/features
        - tasks/skewlab/strategies
        - tasks/skewlab/models
        - tasks/skewlab/evaluation/cells.py
        - tasks/skewlab/evaluation/metrics.py
        - tasks/skewlab/training
        - tasks/skewlab/stages/store.py
        - tasks/skewlab/stages/results.py
        - tasks/skewlab/stages/refit.py
        - tasks/skewlab/recommending
        - tasks/skewlab/stages/ranking/refit.py
      outs:
        - models/${key}

  check:
    foreach: ${studies}
    do:
      desc: Fail if a cell of ${key} failed.
      cmd: exec skewlab stage check@${key}
      deps:
        - reports/${key}/table.csv
        - models/${key}
        - tasks/skewlab/base
        - tasks/skewlab/report
        - tasks/skewlab/stages/check.py
