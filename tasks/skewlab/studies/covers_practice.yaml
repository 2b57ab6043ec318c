studies:
  covers_practice:
    seed: 0
    data:
      loader: goodreads_snapshot
      path: snapshots/goodreads-practice
      image: image
      text: text
      group: author
      scores: scores
      options:
        emotions:
          happiness: [funny, happy, feel-good, heartwarming, uplifting, humor, humour, comedy]
          fear: [scary, creepy, spooky, disturbing, horror]
          sadness: [sad, made-me-cry, tear-jerker, heartbreaking, depressing, tragedy, grief]
        min_class_rows: 15
    split: {method: kfold, folds: 5}
    objective: {metric: macro_f1}
features:
  covers_practice-thumbnail: {study: covers_practice, extractor: thumbnail}
  covers_practice-word_tfidf: {study: covers_practice, extractor: word_tfidf}
experiments:
  covers_practice-thumbnail:
    study: covers_practice
    features: covers_practice-thumbnail
    model: logistic
    strategies: [none, class_weight, undersample, oversample, smote, two_stage+smote, soft_labels, threshold]
stacks:
  covers_practice-thumbnail_and_text:
    study: covers_practice
    track: text
    first: features/covers_practice-thumbnail
    second: features/covers_practice-word_tfidf
    model: logistic
    strategies: [none, class_weight, threshold]
