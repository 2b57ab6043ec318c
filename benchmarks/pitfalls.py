"""How two common mistakes inflate the covers table. Run it in a workspace after `skewlab run covers`."""

from pathlib import Path

import numpy as np
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.pipeline import make_pipeline
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import PredefinedSplit, StratifiedKFold, cross_val_predict, train_test_split

from skewlab.base.errors import LeakError
from skewlab.base.params import Params
from skewlab.models import make_model
from skewlab.stages.results import Results
from skewlab.strategies import make_recipe
from skewlab.training.fitting import Bench

results = Results(Path.cwd(), Params.read(Path.cwd()), "covers")
features = results.input("features/covers-resnet50")
X, y, model = features.values, results.labels.y, LogisticRegression(solver="newton-cg")


def show(what: str, truth: np.ndarray, said: np.ndarray) -> None:
    print(f"| {what} | {accuracy_score(truth, said):.3f} | {f1_score(truth, said, average='macro'):.3f} |")


print("| frozen ResNet-50, logistic regression | accuracy | macro-F1 |\n|---|---|---|")
honest = make_pipeline(SMOTE(random_state=0), model)
show(
    "SMOTE inside each of skewlab's folds",
    y,
    cross_val_predict(honest, X, y, cv=PredefinedSplit(results.split.part)),
)

(train, _), (_, test) = (
    train_test_split(np.arange(len(y)), test_size=0.2, random_state=seed) for seed in (0, 1)
)
seen = np.isin(test, train).mean()
show(
    f"the same, scored on a second shuffle ({seen:.0%} seen)",
    y[test],
    honest.fit(X[train], y[train]).predict(X[test]),
)
for name, sampler in (("SMOTE", SMOTE), ("oversampling", RandomOverSampler)):
    rows, labels = sampler(random_state=0).fit_resample(X, y)
    folds = StratifiedKFold(shuffle=True, random_state=0)
    show(f"{name} before the split", labels, cross_val_predict(model, rows, labels, cv=folds))

bench = Bench([features.block], train, results.labels)
fitted = bench.fit(bench.training_set(0, False), make_recipe("smote", {}), make_model("logistic", {}))
try:
    fitted.score(bench.encoded(test), results.labels.ids[test])
except LeakError as refusal:
    print(f"\nskewlab, asked to score the second shuffle: {refusal}")
