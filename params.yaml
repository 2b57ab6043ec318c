labels:
  reviews_practice:
    study: reviews_practice
    data: {loader: korean_reviews, path: snapshots/naver-practice, text: text, group: film, options: {nsmc: 
          false}}
    tokenizer: kiwi
    seeds:
      기쁘다: [기쁘다, 행복하다, 즐겁다]
      화나다: [화나다, 화가 나다, 짜증, 분노]
      역겹다: [역겹다, 징그럽다, 혐오스럽다]
      슬프다: [슬프다, 눈물, 울다]
      무섭다: [무섭다, 소름, 두렵다]
    neighbours: 0  # these few made-up reviews teach Word2Vec nothing
studies:
  digits:
    seed: 0
    data:
      loader: digits
      path: tasks/skewlab/studies/digits.py
      options: {imbalance: 17}
    split: {method: kfold, folds: 5}
    objective: {metric: macro_f1}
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
  reviews_practice:
    seed: 0
    data: {loader: weakly_labelled, path: work/reviews_practice/labelled, text: text, group: group, split: 
        split}
    split:
      method: column
      similarity: 1  # the practice site writes its reviews from templates
      test_sets:
        weak: {about: The test rows with the listed words still in the text., optimistic: true}
    objective: {metric: macro_f1}
features:
  digits-table: {study: digits, extractor: table, options: {scaling: none}}
  covers_practice-thumbnail: {study: covers_practice, extractor: thumbnail}
  covers_practice-word_tfidf: {study: covers_practice, extractor: word_tfidf}
  reviews_practice-jamo: {study: reviews_practice, extractor: jamo_tfidf}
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
  covers_practice-thumbnail:
    study: covers_practice
    features: covers_practice-thumbnail
    model: logistic
    strategies: [none, class_weight, undersample, oversample, smote, two_stage+smote, soft_labels, threshold]
  reviews_practice-jamo_bayes: {study: reviews_practice, features: reviews_practice-jamo, model: naive_bayes, 
      strategies: [none, oversample, threshold]}
  reviews_practice-jamo_svm: {study: reviews_practice, features: reviews_practice-jamo, model: linear_svm, 
      strategies: [none, class_weight, smote]}
stacks:
  digits-stack:
    study: digits
    first: experiments/digits-logistic
    second: experiments/digits-random_forest
    model: logistic
    strategies: [none, class_weight, threshold]
  covers_practice-thumbnail_and_text:
    study: covers_practice
    track: text
    first: features/covers_practice-thumbnail
    second: features/covers_practice-word_tfidf
    model: logistic
    strategies: [none, class_weight, threshold]
