"""Feature extractors. A new one is a subclass of `Extractor` and a line in `EXTRACTORS`."""

from collections.abc import Mapping
from typing import Any

from skewlab.base.registry import look_up
from skewlab.features.base import Extractor

EXTRACTORS = {
    "table": "table:Table",
    "word_tfidf": "tfidf:WordTfidf",
    "char_tfidf": "tfidf:CharTfidf",
    "jamo_tfidf": "tfidf:JamoTfidf",
    "cohesion_tfidf": "learnt_text:CohesionTfidf",
    "doc2vec": "learnt_text:Doc2Vec",
    "jamo_fasttext": "learnt_text:JamoFastText",
    "tokens": "word_vectors:Tokens",
    "word_vectors": "word_vectors:MeanVectors",
    "style_tfidf": "style:StyleTfidf",
    "word_frequencies": "style:WordFrequencies",
    "subwords": "sentence:Subwords",
    "sentence": "sentence:SentenceEncoder",
    "resnet18": "image:ResNet18",
    "resnet50": "image:ResNet50",
    "vgg16": "image:Vgg16",
    "vit": "image:Vit",
    "dinov2": "image:DinoV2",
    "siglip": "image:SigLip",
    "thumbnail": "image:Thumbnail",
    "image_files": "image:ImageFiles",
    "faces": "faces:Faces",
    "mean_face": "faces:MeanFace",
    "face_pixels": "faces:FacePixels",
    "coco": "captions:Coco",
}


def make_extractor(name: str, options: Mapping[str, Any]) -> Extractor:
    extractor: Extractor = look_up("extractor", name, EXTRACTORS, __name__).parse(
        options, f"options of {name}"
    )
    return extractor
