import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE, RandomOverSampler

from helpers import SHARED, Shell, blobs, class_folders, needs_shared, picture, texts
from skewlab.review.reading import read_audit

pytestmark = pytest.mark.usefixtures("in_one_process")


def halves(frame):
    frame = frame.sample(frac=1, random_state=0)
    return frame.iloc[len(frame) // 4 :], frame.iloc[: len(frame) // 4]


@pytest.fixture
def leaks(tmp_path):
    def leaks(train, test, **roles):
        train.to_csv(tmp_path / "train.csv", index=False)
        test.to_csv(tmp_path / "test.csv", index=False)
        findings = read_audit(tmp_path / "train.csv", tmp_path / "test.csv", roles, [], None).findings()
        return {finding.check.split()[0]: finding for finding in findings if finding.verdict == "leak"}

    return leaks


def test_clean_splits_are_clean(leaks, tmp_path):
    assert leaks(*halves(blobs((900, 100)))) == {}
    train, test = halves(texts())
    thanks = pd.DataFrame({"text": ["Thanks!"], "label": ["a"]})
    assert leaks(pd.concat([train, thanks]), pd.concat([test, thanks])) == {}
    assert (
        "note  exact duplicates: 1 of"
        in Shell(tmp_path).run("skewlab", "audit", "train.csv", "test.csv").stdout
    )


def test_copies_of_texts_are_shown_with_their_lines(leaks, tmp_path):
    train, test = halves(texts())
    found = leaks(
        train,
        pd.concat(
            [
                train.iloc[[4]],
                train.iloc[[9]].assign(text=lambda rows: rows["text"].str.upper() + " ok"),
                test,
            ]
        ),
    )
    assert set(found) == {"exact", "near"}
    assert found["exact"].examples[0].startswith("test line 2, train line 6")
    assert found["near"].examples[0].startswith("test line 3, train line 11")
    assert "LEAK" in Shell(tmp_path).run("skewlab", "audit", "train.csv", "test.csv", status=1).stdout


def test_rounded_rows_groups_and_giveaways(leaks):
    train, test = halves(blobs())
    assert set(leaks(train, pd.concat([test, train.head(3).round(3)]))) == {"near"}
    assert set(leaks(*halves(blobs().assign(who=np.arange(215) // 3)), group="who")) == {"shared"}
    assert (
        "'code'" in leaks(*halves(blobs().assign(code=lambda rows: rows["label"].map(ord))))["columns"].said
    )


@pytest.mark.parametrize(("sampler", "sign"), [(SMOTE, "SMOTE"), (RandomOverSampler, "oversampling")])
def test_resampling_before_the_split(leaks, sampler, sign):
    frame = blobs((600, 40))
    X, y = sampler(random_state=0).fit_resample(frame.drop(columns="label"), frame["label"].tolist())
    said = leaks(*halves(X.round(5).assign(label=y)))["resampling"].said
    assert sign in said
    assert "class 'b'" in said


def test_a_re_encoded_image(tmp_path):
    class_folders(tmp_path / "train")
    (tmp_path / "test/red").mkdir(parents=True)
    picture(3, (120, 0, 0)).save(tmp_path / "test/red/copy.jpg", quality=70)
    picture(99, (120, 0, 0)).save(tmp_path / "test/red/new.jpg")
    assert (
        "LEAK  near duplicates: 1 of 2"
        in Shell(tmp_path).run("skewlab", "audit", "train", "test", status=1).stdout
    )


@needs_shared
def test_the_official_nsmc_split():
    audit = read_audit(SHARED / "nsmc/ratings_train.txt", SHARED / "nsmc/ratings_test.txt", {}, [], None)
    assert len(audit.twin) >= 1571
    assert audit.exact().verdict == "leak"
