from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

from helpers import Study, blobs, texts
from skewlab.base.errors import NotApplicable, SkewlabError
from skewlab.features import EXTRACTORS
from skewlab.features.base import Block
from skewlab.models import MODELS, make_model
from skewlab.strategies import COMPOUNDS, STRATEGIES, make_recipe
from skewlab.strategies.base import Log, TrainingSet
from skewlab.strategies.ensembles import Hierarchy
from skewlab.strategies.neighbours import Neighbours
from skewlab.training.fitting import Bench

pytestmark = pytest.mark.usefixtures("in_one_process")
ONCE = {"method": "stratified", "validation": "one"}
NEED_MORE = {"focal": "Keras", "soft_labels": "data.scores", "smote_nc": "no categories"}


def training_set(frame, **data):
    study = Study(frame, **data)
    return Bench([study.block()], np.arange(len(study.rows)), study.labels).training_set(0, False)


def seen_by_the_model(strategy, data, **options):
    seen, log = [], Log()
    make_recipe(strategy, options).fit(data, seen.append, log)
    return seen[0], log


@pytest.mark.parametrize("strategy", [*STRATEGIES, *COMPOUNDS, "imblearn.under_sampling.NearMiss"])
def test_every_strategy_learns_and_repeats_or_says_why_not(strategy):
    study = Study(blobs((300, 90, 50), gap=2), ONCE)
    outcome = study.train(strategy)
    if strategy in NEED_MORE:
        assert outcome.cells[0].status == "not_applicable"
        assert NEED_MORE[strategy] in outcome.cells[0].reason
        return
    probabilities = outcome.test[strategy][0]
    assert np.allclose(probabilities.sum(axis=1), 1, atol=1e-5)
    assert study.goal.merit(study.labels.y[study.split.test_rows], probabilities) > 0.6
    assert np.array_equal(probabilities, study.train(strategy).test[strategy][0])


@pytest.mark.parametrize("model", [*MODELS, "sklearn.svm.SVC", "sklearn.neighbors.KNeighborsClassifier"])
def test_every_model_learns_a_table_and_repeats_or_asks_for_other_features(model):
    study = Study(blobs((300, 90, 50), gap=2), ONCE)
    outcome = study.train("none", model=model)
    if outcome.cells[0].status != "ok":
        assert outcome.cells[0].status == "not_applicable"
        assert any(f"`{name}`" in outcome.cells[0].reason for name in [*EXTRACTORS, "experiments"])
        return
    assert study.goal.merit(study.labels.y[study.split.test_rows], outcome.test["none"][0]) > 0.65
    assert np.array_equal(outcome.test["none"], study.train("none", model=model).test["none"])


@pytest.mark.parametrize(
    "strategy", ["class_weight", "undersample", "oversample", "smote", "balanced_bagging"]
)
def test_balancing_raises_the_recall_of_the_rare_class(strategy):
    table = Study(blobs((600, 30), gap=1.0), {"validation": "one"}).table("none", strategy)
    assert table[strategy]["recall_b"] > table["none"]["recall_b"] + 0.3


def test_counts_before_and_after_resampling_are_in_the_table():
    table = Study(blobs(), ONCE).table("smote", "undersample", "two_stage+oversample")
    assert [table["smote"][f"train_{name}"] for name in "abc"] == [120, 36, 16]
    assert [table["smote"][f"resampled_{name}"] for name in "abc"] == [120] * 3
    assert [table["undersample"][f"resampled_{name}"] for name in "abc"] == [16] * 3
    assert [table["two_stage+oversample"][f"resampled_{name}"] for name in "abc"] == [120, 36, 36]


def test_the_keras_model_takes_sparse_rows_and_composed_losses():
    outcome = Study(texts(), ONCE, text="text").train(
        "smote", "smote+focal", model="mlp", options={"epochs": 3}
    )
    assert min(cell.validation for cell in outcome.cells) > 0.8
    assert not np.allclose(outcome.test["smote"], outcome.test["smote+focal"], atol=1e-3)


def test_a_nan_loss_fails_its_cell():
    (cell,) = Study(blobs(), ONCE).train("none", model="mlp", options={"learning_rate": 1e30}).cells
    assert (cell.status, "NaN" in cell.reason) == ("failed", True)


def test_a_tiny_class_gets_fewer_neighbours_or_a_reason():
    resampled, log = seen_by_the_model("smote", training_set(blobs((60, 4))))
    assert resampled.counts.tolist() == [60, 60]
    assert "fewer than 5 neighbours" in log.notes[0]
    with pytest.raises(NotApplicable, match="one training row"):
        seen_by_the_model("smote", training_set(blobs((60, 1))))


@pytest.mark.parametrize("strategy", ["adasyn", "borderline_smote"])
def test_a_sampler_that_finds_nothing_to_add_says_so(strategy):
    data = training_set(blobs((60, 15), gap=50), keep=["w", "x"], drop=["y", "z"])
    with pytest.raises(NotApplicable, match="nothing"):
        seen_by_the_model(strategy, data)


def test_smote_does_not_truncate_integers_blend_categories_or_densify_text():
    frame = blobs().assign(w=lambda rows: rows["w"].round().astype(int))
    data = training_set(frame)
    assert len(np.unique(seen_by_the_model("smote", data)[0].X[:, 0])) > 3 * len(np.unique(data.X[:, 0]))

    data = training_set(frame.assign(city=np.resize(["Lyon", "Oslo", "Pune"], len(frame))))
    resampled, log = seen_by_the_model("smote", data)
    assert (np.sort(resampled.X[:, data.categories[0]]) == [0, 0, 1]).all()
    assert "SMOTENC" in log.notes[0]
    with pytest.raises(NotApplicable, match="blend categories"):
        seen_by_the_model("adasyn", data)

    assert sparse.issparse(seen_by_the_model("smote", training_set(texts(), text="text"))[0].X)
    with pytest.raises(NotApplicable, match="token ids"):
        seen_by_the_model("smote", data.changed(X=data.X.astype(np.int32), categories=()))


def test_the_first_of_two_stages_decides_its_own_question():
    def always(*probabilities):
        return SimpleNamespace(probabilities=lambda X: np.array([probabilities]))

    assert Hierarchy(1, always(0.6, 0.4), always(0.45, 0.55)).probabilities(None).argmax() == 2
    assert Hierarchy(1, always(0.4, 0.6), always(0.0, 1.0)).probabilities(None).argmax() == 1


def test_soft_labels_weight_a_copy_per_class():
    data = TrainingSet(np.eye(2), np.array([0, 1]), ["a", "b"], 0, soft=np.array([[0.75, 0.25], [0, 1]]))
    seen, _ = seen_by_the_model("soft_labels", data)
    assert (seen.y.tolist(), seen.weights.tolist()) == ([0, 1, 1], [0.75, 0.25, 1])


def test_repeats_as_weights_give_the_fit_of_real_copies():
    repeated, _ = seen_by_the_model("oversample", training_set(blobs()))
    fits = [make_model("logistic", {}).fit(data) for data in (repeated, repeated.changed(origin=None))]
    assert np.allclose(*(fit.probabilities(repeated.X) for fit in fits), atol=5e-3)


def test_the_quick_neighbours_are_exact():
    X = sparse.random(300, 400, 0.1, "csr", random_state=0)
    ours, theirs = (
        kind(n_neighbors=6).fit(X).kneighbors(X, return_distance=False)
        for kind in (Neighbours, NearestNeighbors)
    )
    assert (ours == theirs).all()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: make_recipe("smoet", {}), "Did you mean 'smote'"),
        (lambda: make_recipe("focal", {"focal": {"gama": 1}}), "Did you mean 'gamma'"),
        (lambda: make_recipe("threshold+logit_adjust", {}), "twice"),
        (lambda: make_recipe("os.system", {}), "not a sampler"),
        (lambda: make_model("logistic", {"max_itr": 3}), "Did you mean 'max_iter'"),
        (lambda: make_model("logistic", {"C": -1}), "must be a float"),
        (lambda: make_model("sklearn.linear_model.Ridge", {}), "not a classifier"),
    ],
)
def test_mistakes_in_names_and_options(make, message):
    with pytest.raises(SkewlabError, match=message):
        make()


def test_boosting_reads_a_wide_category_and_a_new_value_of_it():
    generator = np.random.default_rng(0)
    shop, amount = generator.integers(30, size=900), generator.normal(size=900).round(3)
    label = np.where((shop % 3 == 0) & (amount > 0), "rare", "usual")
    study = Study(pd.DataFrame({"shop": [f"s{each}" for each in shop], "amount": amount, "label": label}))
    table = study.table("none", "oversample", "smote", model="gradient_boosting")
    assert all(table[name]["macro_f1"] > 0.95 for name in ("none", "oversample", "smote"))

    block = study.block()
    bench = Bench([block], np.arange(len(study.rows)), study.labels)
    fitted = bench.fit(
        bench.training_set(0, False), make_recipe("none", {}), make_model("gradient_boosting", {})
    )
    assert fitted.predictor.model.estimator.n_features_in_ == 2
    new = Block(block.values.head(1).assign(shop=np.uint64(1), amount=-2.0))
    assert fitted.probabilities([new], np.arange(1))[0, study.labels.classes.index("usual")] > 0.9
