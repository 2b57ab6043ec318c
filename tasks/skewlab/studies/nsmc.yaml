studies:
  nsmc:
    seed: 0
    data: {loader: nsmc, path: tasks/skewlab/studies/korean.py, text: text, split: split}
    split: {method: column}
    objective: {metric: accuracy, positive: positive}
features:
  nsmc-syllables: {study: nsmc, extractor: char_tfidf, options: {max_terms: 1000000}}
experiments:
  # The rated reviews are mostly positive and the test rows half, so the strategies matter here too.
  nsmc-bayes: {study: nsmc, features: nsmc-syllables, model: naive_bayes, strategies: [none, class_weight, threshold]}
  nsmc-svm:
    {study: nsmc, features: nsmc-syllables, model: linear_svm, strategies: [class_weight, none, undersample, threshold]}
stacks:
  nsmc-stack: {study: nsmc, first: experiments/nsmc-svm, second: experiments/nsmc-bayes, model: logistic}
