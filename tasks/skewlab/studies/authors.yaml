studies:
  authors:
    seed: 0
    data:
      loader: author_books
      path: tasks/skewlab/studies/authors.py
      label: author
      text: text
      group: book
      options:
        unit: sentence  # or paragraph
        together: 1  # units to a row
        mask_names: false
        per_author: null  # 2000 gives a small, balanced study
    split:
      method: rotate
      folds: 3
      validation: one
      similarity: 1  # the loader has removed repeats; sentences of two novels are alike only by chance
      passage: 20
      loose: {name: same_book, folds: 10, tested: 1}
    objective: {metric: accuracy}
features:
  authors-style: {study: authors, extractor: style_tfidf}
  authors-word_tfidf: {study: authors, extractor: word_tfidf}
  authors-frequencies: {study: authors, extractor: word_frequencies}
  authors-tokens: {study: authors, extractor: tokens, options: {tokenizer: marks, vectors: train, size: 64}}
experiments:
  authors-style_svm: {study: authors, features: authors-style, model: spread_svm, strategies: [class_weight]}
  authors-words_svm:
    study: authors
    features: authors-word_tfidf
    model: linear_svm
    options: {tol: 0.3}
    strategies: [none, class_weight, undersample, logit_adjust]
  authors-words_bayes:
    study: authors
    features: authors-word_tfidf
    model: naive_bayes
    options: {alpha: 0.05}
    strategies: [none, class_weight, undersample, oversample, logit_adjust]
  authors-burrows_delta: {study: authors, features: authors-frequencies, model: delta}
  authors-cosine_delta: {study: authors, features: authors-frequencies, model: delta, options: {distance: cosine}}
  # The four networks train on 2,000 sentences an author. `strategies: [class_weight]` trains on all.
  authors-cnn_random:
    study: authors
    features: authors-tokens
    model: kim_cnn
    options: {form: random, embedding: 64, filters: 64, epochs: 3, patience: null, learning_rate: 0.003}
    strategies: [undersample]
    strategy_options: {undersample: {rows: 2000}}
  authors-cnn_static:
    study: authors
    features: authors-tokens
    model: kim_cnn
    options: {form: static, filters: 64, epochs: 3, patience: null, learning_rate: 0.003}
    strategies: [undersample]
    strategy_options: {undersample: {rows: 2000}}
  authors-cnn_non_static:
    study: authors
    features: authors-tokens
    model: kim_cnn
    options: {form: non_static, filters: 64, epochs: 3, patience: null, learning_rate: 0.003}
    strategies: [undersample]
    strategy_options: {undersample: {rows: 2000}}
  authors-cnn_multichannel:
    study: authors
    features: authors-tokens
    model: kim_cnn
    options: {form: multichannel, filters: 64, epochs: 3, patience: null, learning_rate: 0.003}
    strategies: [undersample]
    strategy_options: {undersample: {rows: 2000}}
stacks:
  # Naive Bayes helps with one sentence, but its leanings add up over a passage. Long texts use the main track.
  authors-style_and_bayes:
    study: authors
    track: sentence
    first: experiments/authors-style_svm
    second: experiments/authors-words_bayes
    model: late_fusion
    options: {bias: false}
