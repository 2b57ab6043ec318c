import io
import json
import random
import unicodedata
from collections import Counter
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from helpers import SHARED, Shell, Study, needs_shared, texts
from skewlab.base.errors import NotApplicable, SkewlabError
from skewlab.base.params import Data, Labelling
from skewlab.base.settings import read_yaml
from skewlab.features import make_extractor
from skewlab.features.ngrams import count_characters
from skewlab.labelling import weak
from skewlab.labelling.lexicon import NEUTRAL, TIE, build_lexicon, word_vectors
from skewlab.labelling.weak import analyse, label_weakly
from skewlab.studies import BUILT_IN, make_loader
from skewlab.training.matrix import trials_of
from skewlab.training.stacking import plan_trials

pytestmark = pytest.mark.usefixtures("in_one_process")
REVIEWS = Labelling(**read_yaml(BUILT_IN["reviews"])["labels"]["reviews"])
ENGLISH = {"study": "s", "data": {"path": "", "text": "text"}, "seeds": {"joy": ["happy"], "fear": ["scary"]}}
MOODS = {"joy": ("happy glad", "party sun gift dance"), "fear": ("scary creepy", "night ghost cellar scream")}


def diary(count=1500):
    """Each entry has one of two words for its mood, among words that go with that mood."""
    generator, rows = random.Random(0), []
    for number in range(count):
        mood = "joy" if number % 3 else "fear"
        feelings, setting = (words.split() for words in MOODS[mood])
        noise = [f"w{generator.randrange(10**6)}" for _ in range(4)]
        words = [*noise, *generator.sample(setting, 2), generator.choice(feelings)]
        rows.append(
            {"text": " ".join(generator.sample(words, len(words))), "group": f"g{number // 10}", "mood": mood}
        )
    return pd.DataFrame(rows)


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("슬퍼요", "슬프다"),
        ("너무슬퍼ㅠㅠ", "슬프다"),
        ("정말 화가 난다", "화나다"),
        ("무서워서 안 봤다", "무섭다"),
        ("안 슬프다", NEUTRAL),
        ("슬프지 않다", NEUTRAL),
        ("행복하지 못했다", NEUTRAL),
        ("눈물도 전혀 안 난다", NEUTRAL),
        ("무섭지는 않고 슬펐다", "슬프다"),
        ("무섭고 슬프다", TIE),
        ("배우가 셋 나온다", NEUTRAL),
    ],
)
def test_korean_endings_negation_and_ties(text, label):
    assert build_lexicon(REVIEWS, {}).label(analyse([text], "kiwi")[0]) == label


def test_decomposed_seeds_are_composed_as_texts_are():
    seeds = {"sad": [unicodedata.normalize("NFD", "슬프다")], "glad": ["café"]}
    assert Labelling(study="s", data={"path": "", "text": "text"}, seeds=seeds).seeds["sad"] == ["슬프다"]


def test_hiding_takes_a_word_with_its_ending():
    assert build_lexicon(REVIEWS, {}).hide(["결말이 너무슬퍼요 정말"], REVIEWS) == ["결말이 너무 정말"]


def test_word2vec_widens_the_list_and_the_user_has_the_last_word():
    generator, packed = random.Random(0), []
    for mood in generator.choices(list(MOODS), k=20_000):
        words = [f"{mood}{generator.randrange(300)}" for _ in range(6)]
        packed.append(" ".join(words + [word for word in MOODS[mood][0].split() if generator.random() < 0.2]))
    vectors = word_vectors(packed, 20, 0)

    def listed(**edits):
        lexicon = build_lexicon(
            Labelling(**ENGLISH | edits, min_similarity=0.5, neighbours=400), vectors, packed
        )
        return {" ".join(entry.phrase): (entry.label, entry.source) for entry in lexicon.entries}

    assert (listed()["glad"], listed()["creepy"]) == (("joy", "word2vec"), ("fear", "word2vec"))
    edited = listed(remove=["glad"], add={"awe": ["Blown away"]})
    assert "glad" not in edited
    assert edited["blown away"] == ("awe", "added")
    with pytest.raises(SkewlabError, match="both joy and fear"):
        listed(add={"fear": ["happy"]})


def test_groups_are_split_before_the_word_list_is_learnt(monkeypatch):
    learnt_from = []
    monkeypatch.setattr(weak, "word_vectors", lambda packed, *_: learnt_from.extend(packed) or {})
    source = pd.concat(
        [diary(), diary(50).assign(group="copies"), pd.DataFrame({"text": ["it isn't scary"], "group": ""})]
    )
    table = label_weakly(source, Labelling(**ENGLISH), 0).table
    by_split = dict(list(table.groupby("split")))
    assert not set(by_split["weak"]["text"]) & set(learnt_from)
    assert not set(by_split["train"]["group"]) & {
        *by_split["test"]["group"],
        *by_split["validation"]["group"],
    }
    assert by_split["weak"]["text"].str.contains("happy|scary").all()
    assert not by_split["test"]["text"].str.contains("happy|scary").any()
    assert table["text"].is_unique
    assert not table["text"].str.contains("isn't").any()
    assert table.equals(label_weakly(source.iloc[::-1], Labelling(**ENGLISH), 0).table.set_axis(table.index))


def test_copies_do_not_chain_all_groups_into_one():
    frame = texts((300, 100)).sample(frac=1, random_state=0).assign(film=np.arange(400) // 10)
    frame = pd.concat([frame, frame.iloc[::10].assign(film=lambda rows: rows["film"] + 1)])
    study = Study(frame, text="text", group="film")
    kept = study.rows.assign(part=study.split.part)[study.split.part >= 0]
    assert (len(kept), kept["part"].nunique()) == (400, 5)
    assert kept.groupby("group")["part"].nunique().max() == kept.groupby("text")["part"].nunique().max() == 1


def test_training_on_validation_rows_learns_what_only_they_show():
    # The training rows have two classes' labels swapped.
    frame = texts((150, 90, 60)).sample(frac=1, random_state=0).assign(side=["train", "val", "test"] * 100)
    frame["label"] = frame["label"].mask(
        frame["side"] == "train", frame["label"].replace({"b": "c", "c": "b"})
    )
    study = Study(frame, {"method": "column"}, text="text", split="side")
    y, scores = study.labels.y[study.split.test_rows], {}
    for rows in ("train", "validation"):
        outcome = study.train(
            "class_weight", trials=plan_trials([study.block()], study.split, study.labels, rows)
        )
        scores[rows] = study.goal.merit(y, outcome.test["class_weight"][0])
    assert scores["train"] < 0.5 < 0.9 < scores["validation"]


@pytest.mark.parametrize("seed", range(5))
def test_hashed_counts_agree_with_scikit_learn(seed):
    generator = random.Random(seed)
    lines = ["".join(generator.choices("ab한😀", k=generator.randrange(12))) for _ in range(20)]
    theirs = CountVectorizer(analyzer="char", ngram_range=(2, 4)).fit_transform(lines)
    ours = count_characters(lines, (2, 4)).astype(int)
    assert ((ours @ ours.T).toarray() == (theirs @ theirs.T).toarray()).all()


@pytest.mark.parametrize(
    ("extractor", "options", "model"),
    [
        ("word_tfidf", {"tokenizer": "spacing"}, "naive_bayes"),
        ("char_tfidf", {}, "linear_svm"),
        ("jamo_tfidf", {}, "linear_svm"),
        ("doc2vec", {"epochs": 40}, "logistic"),
        ("jamo_fasttext", {"epochs": 30}, "logistic"),
        ("sentence", {}, "logistic"),
        ("tokens", {}, "conv_lstm"),
    ],
)
def test_text_features_learn_and_treat_a_row_alone_as_in_a_batch(extractor, options, model):
    from skewlab.models import make_model
    from skewlab.strategies import make_recipe
    from skewlab.training.fitting import Bench

    study = Study(diary(400).rename(columns={"mood": "label"}).drop(columns="group"), text="text")
    blocks, held = [study.block(extractor, **options)], np.arange(300, 400)
    bench = Bench(blocks, np.arange(300), study.labels)
    settings = {"batch_size": 20, "epochs": 3} if model == "conv_lstm" else {}
    fitted = bench.fit(
        bench.training_set(0, False), make_recipe("class_weight", {}), make_model(model, settings)
    )
    together = fitted.probabilities(blocks, held)
    assert study.goal.merit(study.labels.y[held], together) > 0.85
    assert np.allclose(fitted.probabilities(blocks, held[7:8]), together[7], atol=1e-4)


@pytest.mark.parametrize(
    ("extractor", "options", "module"),
    [("cohesion_tfidf", {}, "soynlp"), ("word_tfidf", {"tokenizer": "okt"}, "konlpy")],
)
def test_the_extra_tokenizers_run_or_say_how_to_get_them(extractor, options, module):
    if not find_spec(module):
        with pytest.raises(NotApplicable, match="`korean` extra"):
            make_extractor(extractor, options).pinned()
        return
    frame = texts().assign(
        text=lambda rows: (
            rows["text"] + rows["label"].map({"a": " 영화가 슬펐어요", "b": " 영화는 무섭다", "c": ""})
        )
    )
    study = Study(frame, {"method": "stratified", "validation": "one"}, text="text")
    (cell,) = study.train(
        "class_weight", trials=trials_of([study.block(extractor, **options)], study.split)
    ).cells
    assert cell.validation > 0.9


def test_a_users_unlabelled_text_from_add_to_predict(tmp_path):
    shell, frame = Shell.workspace(tmp_path / "ws"), diary()
    frame.assign(mood=frame["mood"].where(frame.index < 200)).to_csv(tmp_path / "diary.csv", index=False)
    (tmp_path / "seeds.csv").write_text("Label;Word\njoy;happy\nfear;scary\n")
    options = (
        "--data ../diary.csv --text text --group group --label mood --seeds ../seeds.csv --models logistic"
    )
    shell.run("skewlab", "add", "moods", *options.split(), "--strategies", "class_weight")
    assert "weak (optimistic)" in shell.run("skewlab", "run").stdout
    best = shell.table("moods").query("recommended").set_index("test_set")
    assert best["optimistic"].to_dict() == {"test": False, "weak": True, "masked": False}
    assert best["macro_f1"].min() > 0.9
    assert "joy,happy,seed" in shell.read("reports/moods/lexicon.csv")
    groups = json.loads(shell.read("work/moods/labelled/groups.json"))["groups"]
    assert all(sum(group["counts"].values()) <= group["rows"] == 10 for group in groups)
    (tmp_path / "new.csv").write_text("text\na ghost in the cellar\n")
    assert (
        pd.read_csv(io.StringIO(shell.run("skewlab", "predict", "moods", "../new.csv").stdout))["prediction"][
            0
        ]
        == "fear"
    )


def test_the_practice_sites_go_from_crawl_to_report(tmp_path):
    shell = Shell.workspace(tmp_path / "ws")
    for site, study in (("naver", "reviews_practice"), ("goodreads", "covers_practice")):
        assert f"skewlab crawl {site} --practice" in shell.run("skewlab", "add", study).stdout
        shell.run("skewlab", "crawl", site, "--practice")
    shell.run("skewlab", "run")
    for study in ("reviews_practice", "covers_practice"):
        assert "Synthetic data." in shell.read(f"reports/{study}/index.html").partition("<h1>")[0]
        assert set(shell.table(study)["status"]) == {"ok"}
    assert shell.table("covers_practice").query("recommended")["versus_chance"].tolist() == ["better"] * 2


@needs_shared
def test_the_real_test_sets_are_whole_and_out_of_training(tmp_path, monkeypatch):
    monkeypatch.setenv("SKEWLAB_MIRROR", str(SHARED))
    kote = make_loader(REVIEWS.data)._kote(tmp_path, [])
    assert Counter(pd.concat(kote)["split"])["test"] == 2517
    data = Data(path="", loader="nsmc")
    sides = Counter(make_loader(data).load(tmp_path, data, tmp_path).table["split"])
    raw = pd.read_csv(
        SHARED / "nsmc/raw_reviews.tsv.gz", sep="\t", usecols=["review_id", "rating"]
    ).drop_duplicates("review_id")
    assert sides["test"] == 50_000
    assert sides.total() == (~raw["rating"].between(5, 8)).sum()
