import numpy as np
import pandas as pd
import pytest

from helpers import Study, blobs, texts
from skewlab.base.errors import SkewlabError
from skewlab.data.duplicates import text_links
from skewlab.data.plan import COLLAPSED, OVERLAP


def parts(study):
    return study.rows.assign(part=study.split.part)


@pytest.mark.parametrize("seed", range(20))
def test_any_split_is_disjoint_grouped_and_independent_of_file_order(seed):
    generator = np.random.default_rng(seed)
    frame = blobs(generator.integers(30, 200, 3), seed=seed)
    frame = pd.concat([frame, frame.sample(10, random_state=seed)])
    frame["owner"] = generator.integers(0, 150, len(frame))
    settings = {"folds": int(generator.integers(3, 7)), "validation": generator.choice(["one", "all"]).item()}
    study = Study(frame, settings, seed=seed, group="owner")
    assert parts(study).groupby("group")["part"].nunique().max() == 1
    assert parts(study).groupby("content")["part"].nunique().max() == 1
    assert sorted(study.split.test_rows) == list(range(len(frame)))
    for round_ in study.split.rounds:
        assert round_.test.held not in round_.test.train
        for check in round_.checks:
            assert check.held not in check.train
            assert {*check.train, check.held} == set(round_.test.train)
    shuffled = Study(frame.sample(frac=1, random_state=1), settings, seed=seed, group="owner")
    assert (shuffled.split.part == study.split.part).all()


def test_folds_are_stratified_and_follow_the_seed():
    study = Study(blobs((203, 41, 5)))
    counts = pd.crosstab(study.split.part, study.labels.y)
    assert (counts.max() - counts.min()).max() <= 1
    assert (Study(blobs((203, 41, 5)), seed=1).split.part != study.split.part).mean() > 0.6


def test_most_rows_stay_in_place_when_rows_are_added():
    frame = blobs((900, 200, 100))
    both = parts(Study(frame.head(1100))).merge(parts(Study(frame)), on="id")
    assert (both["part_x"] == both["part_y"]).mean() > 0.95


def test_near_copies_link_and_stock_phrases_do_not():
    long = "The plot was slow at first, but the last hour of this film made up for all of it"
    lines = [
        long,
        long.upper() + "!!",
        long.replace("slow", "dull"),
        "Thank you",
        "thank you!",
        "The plot was a mess and I left",
    ]
    assert set(np.unique(text_links(pd.Series(lines), 0.75))) == {0, 1, 2}
    assert set(np.unique(text_links(pd.Series(lines), 1))) == {0, 1}


def test_a_crowd_too_big_for_a_fold_is_collapsed():
    frame = blobs()
    study = Study(pd.concat([frame, *[frame.head(1)] * 100]))
    assert study.split.facts["collapsed_rows"] == (study.split.part == COLLAPSED).sum() == 100


def test_equal_rows_of_a_coarse_table_are_not_copies():
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (400, 3)), columns=["a", "b", "label"])
    assert Study(frame).split.facts["groups"] == 400


def test_an_official_test_set_is_left_alone_and_its_copies_leave_training():
    frame = texts().sample(frac=1, random_state=0).assign(side=["Train"] * 120 + ["dev"] * 20 + ["TEST"] * 40)
    frame = pd.concat([frame, frame.tail(4).assign(side="train")])
    study = Study(frame, {"method": "column"}, text="text", split="side")
    (round_,) = study.split.rounds
    assert (study.rows["split"][study.split.test_rows] == "test").sum() == len(study.split.test_rows) == 40
    assert set(study.rows["split"][study.split.validation_rows(round_)]) == {"dev"}
    assert (study.split.part == OVERLAP).sum() == study.split.facts["test_rows_with_overlap"] == 4


def test_a_split_by_time_never_trains_on_the_future():
    frame = blobs().assign(day=pd.date_range("2024-01-01", periods=43).repeat(5).strftime("%d/%m/%Y"))
    study = Study(frame, {"method": "time"}, time="day")
    (round_,) = study.split.rounds
    for fold in (round_.test, *round_.checks):
        time = study.rows["time"]
        assert time[study.split.rows(*fold.train)].max() < time[study.split.rows(fold.held)].min()
    assert len(study.split.test_rows) == 45


def test_a_stratified_split_tests_once_and_own_folds_are_kept():
    assert len(Study(blobs(), {"method": "stratified"}).split.test_rows) == 43
    study = Study(blobs().assign(fold=np.arange(215) % 4 + 1), {"method": "column"}, split="fold")
    assert (study.split.part + 1 == study.rows["split"].astype(int)).all()


def test_an_unknown_side_is_named():
    with pytest.raises(SkewlabError, match="Line 215: the split is 'tset'"):
        Study(blobs().assign(side=["train"] * 214 + ["tset"]), {"method": "column"}, split="side")
