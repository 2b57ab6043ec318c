studies:
  digits:
    seed: 0
    data:
      loader: digits
      path: tasks/skewlab/studies/digits.py
      options: {imbalance: 17}
    split: {method: kfold, folds: 5}
    objective: {metric: macro_f1}
features:
  digits-table: {study: digits, extractor: table, options: {scaling: none}}
experiments:
  digits-logistic:
    study: digits
    features: digits-table
    model: logistic
    strategies: [none, class_weight, class_balanced, undersample, oversample, smote, borderline_smote, adasyn,
      smote_tomek, smote_enn, balanced_bagging, two_stage, threshold, logit_adjust]
    grid: {C: [0.003, 0.1]}
  digits-random_forest:
    study: digits
    features: digits-table
    model: random_forest
    strategies: [none, class_weight, undersample, oversample, smote, threshold, logit_adjust]
  digits-mlp:
    study: digits
    features: digits-table
    model: mlp
    strategies: [none, class_weight, focal, smote+focal, logit_adjust]
stacks:
  digits-stack:
    study: digits
    first: experiments/digits-logistic
    second: experiments/digits-random_forest
    model: logistic
    strategies: [none, class_weight, threshold]
