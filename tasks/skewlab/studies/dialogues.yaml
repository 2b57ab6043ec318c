studies:
  dialogues:
    seed: 0
    data:
      loader: msctd
      path: tasks/skewlab/studies/dialogues.py
      text: text
      more_text: [earlier, german]
      image: image
      group: dialogue
      split: split
      options: {images: null}  # the folder that holds MSCTD's train, dev and test images
    split: {method: column}
    objective: {metric: accuracy}
features:
  dialogues-word_tfidf: {study: dialogues, extractor: word_tfidf, options: {ngrams: [1, 1]}}
  dialogues-glove: {study: dialogues, extractor: word_vectors, options: {vectors: glove}}
  dialogues-roberta: {study: dialogues, extractor: subwords, options: {model: FacebookAI/roberta-base}}
  dialogues-bert: {study: dialogues, extractor: sentence, options: {model: google-bert/bert-base-uncased, max_pool: true}}
  dialogues-sentence:
    {study: dialogues, extractor: sentence, options: {model: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2}}
  dialogues-earlier:
    study: dialogues
    extractor: sentence
    options: {model: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2, column: earlier, fading: 0.8}
  dialogues-german:
    study: dialogues
    extractor: sentence
    options: {model: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2, column: german}
  dialogues-faces: {study: dialogues, extractor: faces}
  dialogues-mean_face: {study: dialogues, extractor: mean_face}
  dialogues-face_pixels: {study: dialogues, extractor: face_pixels}
  dialogues-scene: {study: dialogues, extractor: siglip}
  dialogues-vit: {study: dialogues, extractor: vit, options: {max_pool: true}}
  dialogues-coco: {study: dialogues, extractor: coco}
# Tracks: `english` reads the line alone, and `main` also its German and the earlier turns.
experiments:
  dialogues-tfidf_mlp:
    study: dialogues
    track: english
    features: dialogues-word_tfidf
    model: mlp
    options: {hidden: [64], learning_rate: 0.001, patience: 2}
    strategies: [none, class_weight, threshold]
  dialogues-svm_embedding: {study: dialogues, track: english, features: dialogues-word_tfidf, model: svm_embedding}
  dialogues-glove: {study: dialogues, track: english, features: dialogues-glove, model: mlp, options: {patience: 3}}
  dialogues-bert_frozen: {study: dialogues, track: english, features: dialogues-bert, model: logistic}
  dialogues-sentence:
    {study: dialogues, track: english, features: dialogues-sentence, model: logistic, strategies: [none, class_weight, threshold]}
  dialogues-roberta_fine_tuned:
    {study: dialogues, track: english, features: dialogues-roberta, model: fine_tuned, strategies: [none, threshold, logit_adjust]}
  dialogues-earlier_turns:
    {study: dialogues, features: dialogues-earlier, model: logistic, options: {C: 0.1}}
  dialogues-face_counts: {study: dialogues, track: image, features: dialogues-faces, model: face_counts}
  dialogues-face_net:
    study: dialogues
    track: image
    features: dialogues-face_pixels
    model: convnet
    options: {backbone: resnet18, size: 48, batch_size: 64, epochs: 2, patience: null}
  dialogues-face_net_prime:
    study: dialogues
    track: image
    features: dialogues-face_pixels
    model: convnet
    options: {backbone: resnet18, size: 48, batch_size: 64, epochs: 2, patience: null, prime: true}
  dialogues-scene: {study: dialogues, track: image, features: dialogues-scene, model: logistic, strategies: [none, class_weight]}
  dialogues-coco: {study: dialogues, track: image, features: dialogues-coco, model: caption_taught}
  dialogues-coco_confident:
    {study: dialogues, track: image, features: dialogues-coco, model: caption_taught, options: {confidence: 0.5}}
  dialogues-coco_balanced:
    {study: dialogues, track: image, features: dialogues-coco, model: caption_taught, options: {balance: true}}
  dialogues-coco_confident_balanced:
    study: dialogues
    track: image
    features: dialogues-coco
    model: caption_taught
    options: {confidence: 0.5, balance: true}
  dialogues-coco_and_own:
    study: dialogues
    track: image
    features: dialogues-coco
    model: caption_taught
    options: {confidence: 0.5, balance: true, own_rows: true}
stacks:
  dialogues-roberta_and_sentence:
    {study: dialogues, track: english, first: experiments/dialogues-roberta_fine_tuned, second: experiments/dialogues-sentence,
      model: late_fusion}
  dialogues-both_languages:
    {study: dialogues, first: features/dialogues-sentence, second: features/dialogues-german, model: logistic,
      options: {C: 0.5}}
  dialogues-roberta_and_german:
    {study: dialogues, first: experiments/dialogues-roberta_fine_tuned,
      second: experiments/dialogues-both_languages, model: late_fusion}
  dialogues-all_text:
    {study: dialogues, first: experiments/dialogues-roberta_and_german,
      second: experiments/dialogues-earlier_turns, model: late_fusion}
  dialogues-faces_and_scene:
    {study: dialogues, track: image, first: experiments/dialogues-face_counts, second: experiments/dialogues-scene,
      model: late_fusion}
  dialogues-concatenated:
    {study: dialogues, track: fusion, first: features/dialogues-scene, second: features/dialogues-sentence, model: mlp}
  dialogues-faces_and_bert:
    {study: dialogues, track: fusion, first: features/dialogues-mean_face, second: features/dialogues-bert, model: mlp}
  dialogues-vit_and_bert:
    {study: dialogues, track: fusion, first: features/dialogues-vit, second: features/dialogues-bert, model: mlp}
  dialogues-late_fusion:
    {study: dialogues, track: fusion, first: experiments/dialogues-all_text, second: experiments/dialogues-faces_and_scene,
      model: late_fusion}
