"""What makes a table trustworthy."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics as reference

from helpers import Study, blobs, texts
from skewlab.base.errors import LeakError
from skewlab.evaluation import metrics
from skewlab.evaluation.bootstrap import Bootstrap, interval, joint_intervals, verdict
from skewlab.evaluation.metrics import Goal
from skewlab.features.base import Block, Encoder
from skewlab.models import make_model
from skewlab.report import words
from skewlab.strategies import make_recipe
from skewlab.training.fitting import Bench
from skewlab.training.matrix import trials_of
from skewlab.training.stacking import plan_trials

pytestmark = pytest.mark.usefixtures("in_one_process")
ONCE = {"method": "stratified"}


def test_test_labels_change_no_choice_and_no_prediction():
    study = Study(blobs(), ONCE)

    def run():
        first = study.train("none", "smote+threshold", grid={"C": [0.01, 1, 100]})
        return first, study.train(
            "threshold", trials=plan_trials([first, study.block()], study.split, study.labels)
        )

    before = run()
    y = study.labels.y.copy()
    y[study.split.test_rows] = np.roll(y[study.split.test_rows], 1)
    study.labels = replace(study.labels, y=y)
    for old, new in zip(before, run(), strict=True):
        assert old.cells == new.cells
        assert all(np.array_equal(old.test[name], new.test[name]) for name in old.test)


@pytest.mark.parametrize("text", [None, "text"])
def test_held_out_rows_teach_the_features_nothing(text):
    study = Study(texts() if text else blobs(), text=text)
    block, train = study.block(), np.arange(100)
    alone = Block(block.take(train), block.learner)
    difference = Encoder([block], train).encode([block], train) - Encoder([alone], train).encode(
        [alone], train
    )
    assert abs(difference).max() == 0
    everything = Encoder([block], np.arange(len(study.rows))).encode([block], train)
    assert not np.isclose(abs(everything).sum(), abs(Encoder([block], train).encode([block], train)).sum())


def test_a_model_refuses_to_score_its_own_rows():
    study = Study(blobs())
    bench = Bench([study.block()], np.arange(100), study.labels)
    model = bench.fit(bench.training_set(0, False), make_recipe("none", {}), make_model("logistic", {}))
    with pytest.raises(LeakError, match="1 of the rows"):
        model.score(bench.encoded(np.arange(99, 150)), study.labels.ids[99:150])


def test_shuffled_labels_score_at_chance_and_the_verdict_says_so():
    frame = blobs((300, 90, 40))
    study = Study(
        frame.assign(label=np.random.default_rng(0).permutation(frame["label"])), {"validation": "one"}
    )
    table = study.table(
        "none", "oversample", "smote", "threshold", model="random_forest", options={"n_estimators": 20}
    )
    assert all(abs(row["balanced_accuracy"] - 1 / 3) < 0.07 for row in table.values())
    assert words.verdict(list(table.values()), "a", None, None)[0].startswith(
        "No cell scores better than chance"
    )


def test_a_stack_beats_two_inputs_that_each_see_half():
    study = Study(blobs((300, 150, 100, 80), gap=2.5))
    whole = study.block()
    halves = [Block(whole.values[names], whole.learner) for names in (["w", "x"], ["y", "z"])]
    inputs = [study.train("none", trials=trials_of([half], study.split)) for half in halves]
    stack = study.train("none", trials=plan_trials(inputs, study.split, study.labels))
    y = study.labels.y[study.split.test_rows]
    *alone, stacked = (study.goal.merit(y, outcome.test["none"][0]) for outcome in (*inputs, stack))
    assert stacked > max(alone) + 0.1


def test_a_stack_on_a_memorising_model_is_not_fooled():
    frame = blobs((200, 200), gap=0)
    study = Study(frame)
    parrot = study.train("none", model="sklearn.neighbors.KNeighborsClassifier", options={"n_neighbors": 1})
    (cell,) = study.train("none", trials=plan_trials([parrot, parrot], study.split, study.labels)).cells
    assert cell.validation < 0.6


def test_objectives_move_the_threshold():
    frame = blobs((3000, 300), gap=1.5)

    def row(**objective):
        return Study(frame, {"validation": "one"}, objective).table("threshold")["threshold"]

    plain, costly = row(), row(metric="cost", costs={"B": {"a": 30}})
    floored = row(metric="recall", min_precision=0.9)
    assert costly["recall_b"] > plain["recall_b"] + 0.15 > floored["recall_b"] + 0.25
    assert floored["precision_b"] > 0.85 > plain["precision_b"]
    assert costly["score"] == pytest.approx(
        (30 * 300 * (1 - costly["recall_b"]) + 3000 * (1 - costly["recall_a"])) / 3300, abs=1e-3
    )


def test_recall_below_the_precision_floor_is_not_called_better():
    study = Study(blobs((600, 60)), {"validation": "one"}, {"metric": "recall", "min_precision": 0.6})
    row = study.table("none", "class_weight")["class_weight"]
    assert row["gain_low"] > 0
    assert (row["versus_none"], row["recommended"]) == ("misses the floor", False)


def test_grids_are_chosen_from_and_seeds_are_averaged():
    table = Study(blobs(), ONCE).table("none", "undersample", grid={"C": [1e-6, 1]}, seeds=[0, 1, 2])
    assert table["none"]["chosen"] == "C=1"
    assert table["undersample"]["seed_sd"] > table["none"]["seed_sd"] == 0
    assert table["majority"]["balanced_accuracy"] == pytest.approx(1 / 3, abs=1e-4)


@pytest.mark.parametrize("seed", range(10))
def test_scores_agree_with_scikit_learn(seed):
    from imblearn.metrics import geometric_mean_score

    generator = np.random.default_rng(seed)
    y = generator.choice(4, 200, p=[0.6, 0.2, 0.1, 0.1])
    said = np.where(generator.random(200) < 0.5, y, generator.integers(0, 4, 200))
    expected = {
        "accuracy": reference.accuracy_score(y, said),
        "balanced_accuracy": reference.balanced_accuracy_score(y, said),
        "macro_f1": reference.f1_score(y, said, average="macro"),
        "weighted_f1": reference.f1_score(y, said, average="weighted"),
        "mcc": reference.matthews_corrcoef(y, said),
        "g_mean": geometric_mean_score(y, said),
    }
    assert {
        name: score(metrics.confusion(y, said, 4)) for name, score in metrics.OVERALL.items()
    } == pytest.approx(expected)


@pytest.mark.parametrize("metric", metrics.RANKING)
def test_a_resampled_auc_equals_the_weighted_one(metric):
    generator = np.random.default_rng(0)
    y = (generator.random(400) < 0.2).astype(int)
    scores = np.clip(0.3 * y + 0.7 * generator.random(400), 0, 1).round(2)
    bootstrap = Bootstrap(y, np.arange(400), 2, 0)
    draws = bootstrap.objective(Goal(metric, 1), np.column_stack([1 - scores, scores]), None)
    assert draws[5] == pytest.approx(
        metrics.RANKING[metric](y, scores, sample_weight=bootstrap.weights[:, 5])
    )


def test_intervals_count_groups_not_rows():
    right = np.repeat(np.random.default_rng(0).random(40) < 0.7, 25)

    def width(group):
        confusions = Bootstrap(np.ones(1000, int), group, 2, 0).confusions(right.astype(int))
        return np.ptp(interval(metrics.OVERALL["accuracy"](confusions)))

    assert width(np.arange(1000) // 25) > 4 * width(np.arange(1000))


def test_many_comparisons_of_noise_rarely_find_a_winner():
    generator, alarms = np.random.default_rng(0), 0
    for _ in range(100):
        differences = [point + np.r_[0, generator.normal(size=500)] for point in generator.normal(size=20)]
        alarms += any(verdict(*bounds) != "within noise" for bounds in joint_intervals(differences))
    assert alarms <= 10  # one by one, about 64 would
