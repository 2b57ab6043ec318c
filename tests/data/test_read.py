import bz2
import csv
import gzip
import io
import lzma
import random
import unicodedata
import zipfile

import pandas as pd
import pytest

from helpers import prepared
from skewlab.base.errors import SkewlabError
from skewlab.base.params import Data
from skewlab.data import read
from skewlab.data.read import read_table
from skewlab.data.rows import prepare_rows
from skewlab.data.values import convert, infer_kinds

FRAME = pd.DataFrame(
    {
        "text": ["너무 슬퍼요, 정말로", 'He said "no"', "two\nlines", "재미있는 영화였다"],
        "amount": [1234.5, 2.25, None, 7.0],
        "label": ["슬픔", "NA", "None", "슬픔"],
    }
)
CSV = FRAME.to_csv(index=False)


def zipped(text):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("inner.csv", text)
    return buffer.getvalue()


def rows_of(path):
    rows, _ = prepare_rows(read_table(path, ["label", "text"]), Data(path="", text="text"))
    return rows.drop(columns="line")


SAVED = {
    "plain.csv": CSV.encode(),
    "bom.csv": CSV.encode("utf-8-sig"),
    "wide.csv": CSV.encode("utf-16"),
    "korean.csv": CSV.encode("cp949"),
    "decomposed.csv": unicodedata.normalize("NFD", CSV).encode(),
    "windows.csv": CSV.replace("\n", "\r\n").encode(),
    "title.csv": f"Export of May\n\nmade by hand,,\n{CSV}\n,,\n".encode(),
    "case.csv": CSV.replace("text,amount,label", " Text ,AMOUNT,Label").encode(),
    "semicolon.csv": FRAME.to_csv(index=False, sep=";", decimal=",").encode(),
    "tabs.tsv": FRAME.to_csv(index=False, sep="\t").encode(),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "packed.csv.bz2": bz2.compress(CSV.encode()),
    "packed.csv.xz": lzma.compress(CSV.encode()),
    "packed.csv.zip": zipped(CSV),
    "array.json": FRAME.to_json(orient="records", indent=2).encode(),
    "lines.jsonl": FRAME.to_json(orient="records", lines=True).encode(),
    "lines.jsonl.gz": gzip.compress(FRAME.to_json(orient="records", lines=True).encode()),
    "columns.parquet": FRAME.to_parquet(),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_rows(tmp_path, name):
    (tmp_path / name).write_bytes(SAVED[name])
    pd.testing.assert_frame_equal(
        rows_of(tmp_path / name), prepared(FRAME, text="text")[0].drop(columns="line")
    )


def test_a_workbook_with_a_title_and_a_notes_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"About": ["made by hand"]}).to_excel(book, sheet_name="notes", index=False)
        FRAME.to_excel(book, sheet_name="data", index=False, startrow=3, startcol=1)
    assert sorted(rows_of(tmp_path / "book.xlsx")["text"]) == sorted(FRAME["text"])
    assert read_table(tmp_path / "book.xlsx", ["label"]).index.tolist() == [5, 6, 7, 8]


@pytest.mark.parametrize("seed", range(40))
def test_any_cells_survive_a_round_trip(tmp_path, seed):
    generator = random.Random(seed)
    pieces = ['"', ",", ";", "\t", "|", "\n", "é", "😀", "한", "=", "NA", " ", "a"]
    rows = [["x" + "".join(generator.choices(pieces, k=6)) for _ in range(3)] for _ in range(8)]
    with (tmp_path / "t.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=generator.choice(",;\t|")).writerows([["a", "b", "label"], *rows])
    assert read_table(tmp_path / "t.csv", ["label"]).to_numpy().tolist() == rows


def test_quotes_in_tab_separated_text_are_characters(tmp_path):
    (tmp_path / "t.tsv").write_text('text\tlabel\n"Hi, he said\ta\nand left\tb\n')
    assert read_table(tmp_path / "t.tsv", ["label"])["text"].tolist() == ['"Hi, he said', "and left"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", b"", "is empty"),
        ("t.csv", b"a,lable\n1,2\n", "Did you mean 'lable'"),
        ("t.csv", b"a,label\n1,2\n1,2,3\n", "Line 3 has 3 cells"),
        ("t.csv", b'a,label\n1,2\n"open,2\n3,4\n', "line 3 has an unmatched quote"),
        ("t.csv", b"a,A,label\n1,2,3\n", "2 columns are called 'a'"),
        ("t.csv", bytes(range(256)) * 4 + bytes(999), "not text"),
        ("t.csv.gz", gzip.compress(b"a,label\n" * 99, mtime=0)[:-9], "cannot be read"),
        ("t.xlsx", b"not a workbook", "cannot be read"),
        ("t.parquet", b"PAR1 cut", "cannot be read"),
        ("t.jsonl", b'{"label": 1}\n[2]\n', "Line 2 is not a JSON object"),
    ],
)
def test_bad_files_are_refused_with_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SkewlabError, match=message):
        read_table(tmp_path / name, ["label"])


def test_the_size_limit_is_on_the_unpacked_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(read, "MAX_BYTES", 1000)
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(b"a,label\n" * 999))
    with pytest.raises(SkewlabError, match="limit"):
        read_table(tmp_path / "t.csv.gz")


def values(*cells, **settings):
    frame = pd.DataFrame({"c": cells}, dtype="str")
    return convert(frame["c"], infer_kinds(frame, **settings)["c"]).fillna(-9).tolist()


def test_numbers_as_people_write_them():
    assert values("1,234.50", "$7", "(2)", "n/a", "12%") == [1234.5, 7, -2, -9, 0.12]
    assert values("1.234,5", "7,25", "1 000") == [1234.5, 7.25, 1000]
    assert values("1,234", "999", decimal=".") == [1234, 999]


def test_dates_as_people_write_them():
    expected = values("2024-02-01", "2024-02-13")
    assert expected[1] - expected[0] == 12 * 86400
    assert values("01/02/2024", "13/02/2024") == values("2/1/2024", "2/13/2024") == expected
    assert values("1 Feb 2024", "February 13, 2024") == expected


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1,234", "999"], "decimal comma or a thousands comma"),
        (["01/02/2024", "03/04/2024"], "day or its month first"),
        ([*map(str, range(30)), "about 3"], "Line 30, column 'c': 'about 3'"),
    ],
)
def test_ambiguous_values_are_not_guessed(cells, message):
    with pytest.raises(SkewlabError, match=message):
        values(*cells)


@pytest.mark.parametrize("cell", ["−0.29", "Geë Tönô-Voçbârö", "charset=cp949 é", "°", "½", "×2"])
def test_valid_utf8_is_never_read_as_anything_else(tmp_path, cell):
    (path := tmp_path / "t.csv").write_bytes(("x,label\n" + f"{cell},ok\n" * 200).encode())
    assert set(read_table(path)["x"]) == {cell}
