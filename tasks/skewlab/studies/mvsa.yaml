# The image and fusion experiments of the dialogues study, on tweets, whose images can be had.
studies:
  mvsa:
    seed: 0
    data: {loader: mvsa, path: tasks/skewlab/studies/dialogues.py, text: text, image: image}
    split: {method: kfold, folds: 5, validation: one}
    objective: {metric: macro_f1}
features:
  mvsa-word_tfidf: {study: mvsa, extractor: word_tfidf}
  mvsa-sentence: {study: mvsa, extractor: sentence}
  mvsa-bert: {study: mvsa, extractor: sentence, options: {model: google-bert/bert-base-uncased, max_pool: true}}
  mvsa-faces: {study: mvsa, extractor: faces}
  mvsa-mean_face: {study: mvsa, extractor: mean_face}
  mvsa-face_pixels: {study: mvsa, extractor: face_pixels}
  mvsa-scene: {study: mvsa, extractor: siglip}
  mvsa-vit: {study: mvsa, extractor: vit, options: {max_pool: true}}
  mvsa-coco: {study: mvsa, extractor: coco}
experiments:
  mvsa-words: {study: mvsa, features: mvsa-word_tfidf, model: logistic, options: {C: 4}, strategies: [none, class_weight]}
  mvsa-sentence: {study: mvsa, features: mvsa-sentence, model: logistic, strategies: [none, class_weight]}
  mvsa-bert_frozen: {study: mvsa, features: mvsa-bert, model: logistic, options: {C: 2}}
  mvsa-face_counts: {study: mvsa, track: image, features: mvsa-faces, model: face_counts}
  mvsa-face_net:
    study: mvsa
    track: image
    features: mvsa-face_pixels
    model: convnet
    options: {backbone: resnet18, size: 48, batch_size: 64, epochs: 2, patience: null}
  mvsa-face_net_prime:
    study: mvsa
    track: image
    features: mvsa-face_pixels
    model: convnet
    options: {backbone: resnet18, size: 48, batch_size: 64, epochs: 2, patience: null, prime: true}
  mvsa-scene: {study: mvsa, track: image, features: mvsa-scene, model: logistic, strategies: [none, class_weight]}
  mvsa-coco: {study: mvsa, track: image, features: mvsa-coco, model: caption_taught}
  mvsa-coco_confident:
    {study: mvsa, track: image, features: mvsa-coco, model: caption_taught, options: {confidence: 0.5}}
  mvsa-coco_balanced:
    {study: mvsa, track: image, features: mvsa-coco, model: caption_taught, options: {balance: true}}
  mvsa-coco_confident_balanced:
    study: mvsa
    track: image
    features: mvsa-coco
    model: caption_taught
    options: {confidence: 0.5, balance: true}
  mvsa-coco_and_own:
    study: mvsa
    track: image
    features: mvsa-coco
    model: caption_taught
    options: {confidence: 0.5, balance: true, own_rows: true}
stacks:
  mvsa-all_text: {study: mvsa, first: experiments/mvsa-words, second: experiments/mvsa-sentence, model: late_fusion}
  mvsa-faces_and_scene:
    {study: mvsa, track: image, first: experiments/mvsa-face_counts, second: experiments/mvsa-scene,
      model: late_fusion}
  mvsa-concatenated:
    {study: mvsa, track: fusion, first: features/mvsa-scene, second: features/mvsa-sentence, model: mlp}
  mvsa-faces_and_bert:
    {study: mvsa, track: fusion, first: features/mvsa-mean_face, second: features/mvsa-bert, model: mlp}
  mvsa-vit_and_bert:
    {study: mvsa, track: fusion, first: features/mvsa-vit, second: features/mvsa-bert, model: mlp}
  mvsa-late_fusion:
    {study: mvsa, track: fusion, first: experiments/mvsa-all_text, second: experiments/mvsa-faces_and_scene,
      model: late_fusion}
