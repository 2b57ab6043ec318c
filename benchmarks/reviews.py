"""From raw reviews to the naive Bayes table. Needs NSMC and KOTE, as in SKEWLAB_MIRROR.

python benchmarks/reviews.py speed 50000    # against Okt and a pipeline per cell; needs the `korean` extra
python benchmarks/reviews.py memory         # all reviews
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from timing import narrow, timed, workspace

from skewlab.base.params import Params
from skewlab.studies import make_loader

TABLE = {
    "reviews-kiwi_bayes": {"strategies": ["none", "oversample"]},
    "reviews-untokenized_bayes": {"strategies": ["none", "oversample"]},
}


def peer(count: int) -> None:
    from gensim.models import Word2Vec
    from imblearn.over_sampling import RandomOverSampler
    from imblearn.pipeline import make_pipeline
    from konlpy.tag import Okt
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.metrics import f1_score
    from sklearn.naive_bayes import MultinomialNB

    settings, okt = Params.read(Path.cwd()).labels["reviews"], Okt()

    def tokenize(text: str) -> list[str]:
        return okt.morphs(text, norm=True, stem=True)

    table = make_loader(settings.data).load(Path("snapshots"), settings.data, Path(".skewlab/cache")).table
    texts, test = (
        table[table["label"] == ""]["text"].sample(count, random_state=0),
        table[table["split"] == "test"],
    )
    tokens = [tokenize(text) for text in texts]
    vectors, emotion = Word2Vec(tokens, vector_size=300, workers=2).wv, {}
    for label, seeds in settings.seeds.items():
        known = [word for word in seeds if word in vectors]
        emotion |= dict.fromkeys(known + [word for word, _ in vectors.most_similar(known)], label)
    labels = pd.Series([next((emotion[word] for word in text if word in emotion), None) for text in tokens])
    train = texts[labels.notna().to_numpy()].tolist()
    for tokenizer in (tokenize, str.split):
        for sampler in ("passthrough", RandomOverSampler(random_state=0)):
            model = make_pipeline(
                TfidfVectorizer(tokenizer=tokenizer, token_pattern=None), sampler, MultinomialNB()
            )
            said = model.fit(train, labels.dropna().tolist()).predict(test["text"].tolist())
            print(f1_score(test["label"].tolist(), said, average="macro"))


def ours(root: Path, count: int | None) -> tuple[float, float]:
    timed("skewlab", "add", "reviews", cwd=root)
    narrow(root, TABLE, max_texts=count, max_class_rows=10**6)
    return timed("skewlab", "run", cwd=root)


if __name__ == "__main__":
    if sys.argv[1] == "peer":
        sys.exit(peer(int(sys.argv[2])))
    with tempfile.TemporaryDirectory() as temporary:
        root, count = workspace(Path(temporary)), int(sys.argv[2]) if sys.argv[1] == "speed" else None
        seconds, memory = ours(root, count)
        print(f"{count or 'all'} reviews: skewlab run {seconds:.0f} s in {memory:.1f} GB")
        if count:
            theirs, _ = timed(sys.executable, Path(__file__).resolve(), "peer", count, cwd=root)
            print(f"Okt and a pipeline per cell: {theirs:.0f} s: {theirs / seconds:.1f}x")
