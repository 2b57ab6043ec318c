studies:
  covers:
    seed: 0
    data:
      # For a crawl: `loader: goodreads_snapshot` and `path: snapshots/goodreads`.
      loader: goodbooks_covers
      path: tasks/skewlab/studies/covers
      image: image
      text: text
      group: author
      scores: scores
      options:
        emotions:
          happiness: [funny, happy, feel-good, heartwarming, uplifting, humor, humour, comedy]
          fear: [scary, creepy, spooky, disturbing, horror]
          sadness: [sad, made-me-cry, tear-jerker, tear-jerkers, tearjerker, tearjerkers, heartbreaking, depressing,
            tragedy, tragic, grief]
          anger: [angry, made-me-angry, infuriating]
          disgust: [gross, disgusting]
          surprise: [plot-twist, shocking, twist-ending]
        genre_shelves: [humor, humour, comedy, horror, tragedy]
        strict: false  # true leaves the genre shelves out
        min_class_rows: 30
    split: {method: kfold, folds: 5}
    objective: {metric: macro_f1}
features:
  covers-resnet50: {study: covers, extractor: resnet50, options: {normalise: false}}
  covers-resnet50_normalised: {study: covers, extractor: resnet50}
  covers-vgg16: {study: covers, extractor: vgg16}
  covers-vit: {study: covers, extractor: vit}
  covers-dinov2: {study: covers, extractor: dinov2}
  covers-siglip: {study: covers, extractor: siglip}
  covers-word_tfidf: {study: covers, extractor: word_tfidf}
  covers-sentence: {study: covers, extractor: sentence}
experiments:
  covers-resnet50:
    study: covers
    features: covers-resnet50
    model: mlp
    options: {hidden: [], learning_rate: 0.001, patience: 3}
    strategies: [none, undersample, oversample, smote, focal, two_stage+smote+focal, class_weight, threshold]
    strategy_options: {two_stage: {first: sadness}}
  covers-resnet50_normalised:
    study: covers
    features: covers-resnet50_normalised
    model: logistic
    strategies: [none, class_weight, smote, threshold]
  covers-vgg16:
    study: covers
    features: covers-vgg16
    model: logistic
    strategies: [none, oversample, class_weight, threshold]
  covers-vit:
    study: covers
    features: covers-vit
    model: logistic
    strategies: [none, class_weight, smote, threshold]
  covers-dinov2:
    study: covers
    features: covers-dinov2
    model: logistic
    strategies: [none, class_weight, smote, threshold]
  covers-siglip:
    study: covers
    features: covers-siglip
    model: logistic
    strategies: [none, class_weight, class_balanced, undersample, oversample, smote, borderline_smote, adasyn,
      smote_tomek, smote_enn, balanced_bagging, two_stage+class_weight, threshold, logit_adjust, soft_labels,
      soft_labels+class_weight]
    grid: {C: [0.4, 1, 4]}
  covers-text_words:
    study: covers
    track: text
    features: covers-word_tfidf
    model: logistic
    strategies: [none, class_weight, smote, threshold]
    options: {C: 4}
  covers-text_sentence:
    study: covers
    track: text
    features: covers-sentence
    model: logistic
    strategies: [none, class_weight, threshold]
    options: {C: 4}
stacks:
  covers-siglip_and_text:
    study: covers
    track: text
    first: features/covers-siglip
    second: features/covers-sentence
    model: logistic
    strategies: [none, class_weight, smote, threshold, soft_labels+class_weight]
    grid: {C: [1, 4]}
  covers-siglip_and_all_text:
    study: covers
    track: text
    first: experiments/covers-siglip_and_text
    second: experiments/covers-text_words
    model: logistic
    strategies: [none, class_weight, threshold]
