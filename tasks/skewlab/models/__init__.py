"""Models. A new one is a subclass of `Model` and a line in `MODELS`."""

from collections.abc import Mapping
from typing import Any

from skewlab.base.registry import look_up
from skewlab.models.base import Model

MODELS = {
    "logistic": "classic:Logistic",
    "linear_svm": "classic:LinearSvm",
    "naive_bayes": "classic:NaiveBayes",
    "random_forest": "classic:RandomForest",
    "balanced_forest": "classic:BalancedForest",
    "gradient_boosting": "classic:GradientBoosting",
    "mlp": "mlp:Mlp",
    "conv_lstm": "sequence:ConvLstm",
    "kim_cnn": "kim:KimCnn",
    "fine_tuned": "transformer:FineTuned",
    "delta": "stylometry:Delta",
    "spread_svm": "stylometry:SpreadSvm",
    "svm_embedding": "two_level:SvmEmbedding",
    "face_counts": "two_level:FaceCounts",
    "late_fusion": "fusion:LateFusion",
    "caption_taught": "captioned:CaptionTaught",
    "convnet": "convnet:Convnet",
}


def make_model(name: str, options: Mapping[str, Any]) -> Model:
    if "." in name:
        from skewlab.models.classic import Imported

        return Imported(name, options)
    model: Model = look_up("model", name, MODELS, __name__).with_options(options)
    return model
