"""Sources that lie outside the workspace."""

import shutil

from helpers import Shell, texts


def test_a_file_that_appears_or_changes_is_read_and_one_that_goes_is_not_missed(tmp_path):
    shell, frame = Shell.workspace(tmp_path / "ws"), texts()
    (glove := tmp_path / "mirror/glove").mkdir(parents=True)
    shell.environment["SKEWLAB_MIRROR"] = str(glove.parent)
    shell.add("words", frame, "--text", "text", "--features", "word_vectors", "--strategies", "none")
    assert "it needs GloVe" in shell.run("skewlab", "run", status=1).stdout

    def score_with(vector_of):
        rows = frame.assign(word=frame["text"].str.split()).explode("word")
        usual = rows.groupby("word")["label"].agg(lambda labels: labels.mode()[0])
        (glove / "vectors.txt").write_text(
            "".join(f"{word} {vector_of[label]}\n" for word, label in usual.items())
        )
        shell.run("skewlab", "run")
        return shell.table("words")["accuracy"][1]

    assert score_with({"a": "1 0 0", "b": "0 1 0", "c": "0 0 1"}) > 0.8
    shell.commit()
    (glove / "vectors.txt").write_text("word 1 2 3\n")
    assert "out of date" in shell.run("skewlab", "diff").stdout
    assert score_with(dict.fromkeys("abc", "1 1 1")) < 0.7
    assert "Running" not in shell.run("skewlab", "run").stderr
    shutil.rmtree(glove)
    assert "Running" not in shell.run("skewlab", "run").stderr
