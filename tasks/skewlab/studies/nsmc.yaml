studies:
  nsmc:
    seed: 0
    data: {loader: nsmc, path: tasks/skewlab/studies/korean.py, text: text, split: split}
    split: {method: column}
    objective: {metric: accuracy, positive: positive}
features:
  nsmc-syllables: {study: nsmc, extractor: char_tfidf, options: {max_terms: 1000000}}
experiments:
  nsmc-bayes: {study: nsmc, features: nsmc-syllables, model: naive_bayes, strategies: [none, threshold]}
  nsmc-svm: {study: nsmc, features: nsmc-syllables, model: linear_svm, strategies: [none, threshold]}
