labels:
  reviews_practice:
    study: reviews_practice
    data: {loader: korean_reviews, path: snapshots/naver-practice, text: text, group: film, options: {nsmc: false}}
    tokenizer: kiwi
    seeds:
      기쁘다: [기쁘다, 행복하다, 즐겁다]
      화나다: [화나다, 화가 나다, 짜증, 분노]
      역겹다: [역겹다, 징그럽다, 혐오스럽다]
      슬프다: [슬프다, 눈물, 울다]
      무섭다: [무섭다, 소름, 두렵다]
    neighbours: 0  # these few made-up reviews teach Word2Vec nothing
studies:
  reviews_practice:
    seed: 0
    data: {loader: weakly_labelled, path: work/reviews_practice/labelled, text: text, group: group, split: split}
    split:
      method: column
      similarity: 1  # the practice site writes its reviews from templates
      test_sets:
        weak: {about: "The test rows with the listed words still in the text.", optimistic: true}
    objective: {metric: macro_f1}
features:
  reviews_practice-jamo: {study: reviews_practice, extractor: jamo_tfidf}
experiments:
  reviews_practice-jamo_bayes:
    {study: reviews_practice, features: reviews_practice-jamo, model: naive_bayes, strategies: [none, oversample, threshold]}
  reviews_practice-jamo_svm:
    {study: reviews_practice, features: reviews_practice-jamo, model: linear_svm, strategies: [none, class_weight, smote]}
