labels:
  reviews:
    study: reviews
    data:
      loader: korean_reviews
      path: snapshots  # a Naver snapshot in it is read along with NSMC
      text: text
      group: film
      label: label
      split: split
      options:
        kote: {기쁘다: 42, 화나다: 6, 역겹다: 21, 슬프다: 5, 무섭다: 18}
    tokenizer: kiwi
    seeds:
      기쁘다: [기쁘다, 기쁨, 행복하다, 즐겁다, 유쾌하다, 신나다, 흐뭇하다, 훈훈하다, 뿌듯하다, 사랑스럽다, 귀엽다, 감사하다, 고맙다, 반갑다, 축하하다, 기분 좋다]
      화나다: [화나다, 화가 나다, 분노, 짜증나다, 열받다, 빡치다, 어이없다, 괘씸하다, 뻔뻔스럽다, 울화통, 한심하다, 욕 나오다, 처벌하다]
      역겹다: [역겹다, 더럽다, 징그럽다, 혐오스럽다, 메스껍다, 구역질, 토 나오다, 극혐, 추잡하다, 지저분하다, 추하다]
      슬프다: [슬프다, 슬픔, 눈물, 울다, 먹먹하다, 안타깝다, 불쌍하다, 서글프다, 우울하다, 그립다, 가슴 아프다, 마음 아프다, 명복]
      무섭다: [무섭다, 무서움, 두렵다, 겁먹다, 섬뜩하다, 오싹하다, 공포스럽다, 소름 끼치다, 끔찍하다, 으스스하다, 불안하다, 위험하다]
    add: {}  # words by class; a new class may be named here or under `seeds`
    remove: []  # words of reports/reviews/lexicon.csv that do not belong
    max_texts: 250000
    max_class_rows: 6000
    max_test_rows: 2000
studies:
  reviews:
    seed: 0
    data: {loader: weakly_labelled, path: work/reviews/labelled, text: text, group: group, split: split}
    split:
      method: column
      test_sets:
        weak: {about: "Held-out reviews labelled by the word list, with its words still in the text.", optimistic: true}
        masked: {about: "The same reviews with the listed words hidden."}
    objective: {metric: macro_f1}
features:
  reviews-kiwi: {study: reviews, extractor: word_tfidf, options: {tokenizer: kiwi}}
  reviews-untokenized: {study: reviews, extractor: word_tfidf, options: {tokenizer: spaces}}
  reviews-spacing: {study: reviews, extractor: word_tfidf, options: {tokenizer: spacing}}
  reviews-okt: {study: reviews, extractor: word_tfidf, options: {tokenizer: okt}}
  reviews-cohesion: {study: reviews, extractor: cohesion_tfidf}
  reviews-jamo: {study: reviews, extractor: jamo_tfidf}
  reviews-doc2vec: {study: reviews, extractor: doc2vec, options: {tokenizer: kiwi}}
  reviews-fasttext: {study: reviews, extractor: jamo_fasttext}
  reviews-tokens: {study: reviews, extractor: tokens, options: {tokenizer: kiwi}}
  reviews-sentence:
    study: reviews
    extractor: sentence
    options: {model: sentence-transformers/paraphrase-multilingual-mpnet-base-v2, max_tokens: 96}
experiments:
  reviews-kiwi_bayes:
    {study: reviews, features: reviews-kiwi, model: naive_bayes, strategies: [none, oversample, undersample, class_weight, smote, threshold]}
  reviews-untokenized_bayes:
    {study: reviews, features: reviews-untokenized, model: naive_bayes, strategies: [none, oversample, threshold]}
  reviews-spacing_bayes:
    {study: reviews, features: reviews-spacing, model: naive_bayes, strategies: [none, oversample, threshold]}
  reviews-okt_bayes:
    {study: reviews, features: reviews-okt, model: naive_bayes, strategies: [none, oversample, threshold]}
  reviews-cohesion_bayes:
    {study: reviews, features: reviews-cohesion, model: naive_bayes, strategies: [none, oversample, threshold]}
  reviews-jamo_bayes:
    {study: reviews, features: reviews-jamo, model: naive_bayes, strategies: [none, oversample, threshold]}
  reviews-jamo_svm:
    {study: reviews, features: reviews-jamo, model: linear_svm, strategies: [none, class_weight, oversample, undersample, threshold, logit_adjust]}
  reviews-doc2vec:
    {study: reviews, features: reviews-doc2vec, model: logistic, strategies: [none, class_weight, smote, threshold]}
  reviews-fasttext:
    {study: reviews, features: reviews-fasttext, model: logistic, strategies: [none, class_weight, smote, threshold]}
  reviews-conv_lstm:
    {study: reviews, features: reviews-tokens, model: conv_lstm, strategies: [none, class_weight+focal, threshold]}
  reviews-sentence:
    {study: reviews, features: reviews-sentence, model: logistic, strategies: [none, class_weight, smote, threshold, logit_adjust]}
  reviews-gold_jamo:
    {study: reviews, track: gold, trains_on: both, features: reviews-jamo, model: linear_svm, strategies: [none, class_weight, threshold]}
  reviews-gold_sentence:
    {study: reviews, track: gold, trains_on: validation, features: reviews-sentence, model: logistic, options: {C: 3}, strategies: [none, class_weight, smote, threshold]}
stacks:
  reviews-jamo_sentence:
    study: reviews
    first: features/reviews-jamo
    second: features/reviews-sentence
    model: linear_svm
    strategies: [none, class_weight, threshold, logit_adjust]
  reviews-gold_jamo_sentence:
    study: reviews
    track: gold
    trains_on: validation
    first: features/reviews-jamo
    second: features/reviews-sentence
    model: linear_svm
    strategies: [class_weight, none, threshold]
  reviews-gold_stack:
    study: reviews
    track: gold
    first: experiments/reviews-jamo_sentence
    second: experiments/reviews-gold_jamo_sentence
    model: logistic
    strategies: [none, threshold, logit_adjust]
