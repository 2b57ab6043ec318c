"""Korean film reviews: NSMC, Naver snapshots, and KOTE's comments, which people labelled."""

from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import Field

from skewlab.base.params import Data
from skewlab.crawl.snapshot import current, read_snapshot
from skewlab.data.downloads import fetch, mirrored
from skewlab.data.read import as_strings, read_table
from skewlab.studies.base import Loaded, Loader, snapshot_origin, source

NSMC_CREDIT = "Naver sentiment movie corpus, by Lucy Park (CC0)."
KOTE_CREDIT = "KOTE, by Jeon, Lee and Kim (MIT): online comments, each labelled by five people."


class Nsmc(Loader):
    """Polarity on the official split. A tenth of the training file validates."""

    url: str = "https://raw.githubusercontent.com/e9t/nsmc/master"
    more_reviews: bool = True  # also train on the rated reviews of `raw_reviews`, if the mirror has that

    def official(self, cache: Path, sources: list[dict[str, Any]]) -> pd.DataFrame:
        tables = []
        for side in ("train", "test"):
            path = fetch(f"nsmc/ratings_{side}.txt", f"{self.url}/ratings_{side}.txt", cache)
            tables.append(read_table(path, ["id", "document", "label"]).assign(split=side))
            sources.append(source(path, len(tables[-1])))
        return pd.concat(tables).rename(columns={"document": "text"})

    def raw(self, sources: list[dict[str, Any]]) -> pd.DataFrame | None:
        """All reviews with their film and rating. Upstream has them as 14,000 files, so they are not downloaded."""
        if not (self.more_reviews and (path := mirrored("nsmc/raw_reviews.tsv.gz"))):
            return None
        table = read_table(path, ["review_id", "movie_id", "rating", "text"])
        sources.append(source(path, len(table)))
        return table

    def load(self, path: Path, data: Data, cache: Path) -> Loaded:
        sources: list[dict[str, Any]] = []
        table = self.official(cache, sources)
        table["split"] = table["split"].mask(
            (table["split"] == "train") & table["id"].str.endswith("0"), "validation"
        )
        table["label"] = table["label"].map({"0": "negative", "1": "positive"})
        if (raw := self.raw(sources)) is not None:
            raw = raw[~raw["review_id"].isin(table["id"])].drop_duplicates(
                "review_id"
            )  # it holds the test rows too
            rating = raw["rating"].astype(int)
            polar = raw.assign(
                label=rating.map(lambda stars: "positive" if stars > 8 else "negative"), split="train"
            )
            table = pd.concat([table, polar[(rating < 5) | (rating > 8)]])
        return Loaded(
            as_strings(table[["text", "label", "split"]]), {"sources": sources, "credit": NSMC_CREDIT}
        )


class Reviews(Nsmc):
    """Unlabelled reviews from NSMC and from the Naver snapshot under `data.path`, with KOTE to score on."""

    nsmc: bool = True  # if so, `data.path` is the folder of all snapshots, and may have none from Naver
    kote_url: str = "https://raw.githubusercontent.com/searle-j/KOTE/main"
    kote: dict[str, int] = Field(default_factory=dict)  # each emotion's number in KOTE's list

    def load(self, path: Path, data: Data, cache: Path) -> Loaded:
        origin: dict[str, Any] = {"sources": []}
        tables = []
        if not self.nsmc or current(path / "naver"):
            snapshot = read_snapshot(path / "naver" if self.nsmc else path)
            origin = snapshot_origin(snapshot.path, snapshot.manifest)
            titles = {movie["id"]: movie["title"] for movie in snapshot.records["movies"]}
            reviews = [
                (each["text"], titles.get(each["movie_id"]) or each["movie_id"])
                for each in snapshot.records["reviews"]
            ]
            tables.append(pd.DataFrame(reviews, columns=["text", "film"]))
        if self.nsmc and (raw := self.raw(origin["sources"])) is not None:
            tables.append(pd.DataFrame({"text": raw["text"], "film": "Naver film " + raw["movie_id"]}))
        elif self.nsmc:
            tables.append(self.official(cache, origin["sources"])[["text"]])
        if self.kote:
            tables += self._kote(cache, origin["sources"])
        origin["credit"] = " ".join([NSMC_CREDIT] * self.nsmc + [KOTE_CREDIT] * bool(self.kote))
        return Loaded(
            as_strings(pd.concat(tables).reindex(columns=["text", "film", "label", "split"])), origin
        )

    def _kote(self, cache: Path, sources: list[dict[str, Any]]) -> list[pd.DataFrame]:
        """The comments that have exactly one of the emotions."""
        files = {"val": "validation", "test": "test"}
        if mirrored("kote/train.tsv") or not mirrored("kote"):
            files["train"] = "validation"
        emotions, tables = {str(number): name for name, number in self.kote.items()}, []
        for name, side in files.items():
            path = fetch(f"kote/{name}.tsv", f"{self.kote_url}/{name}.tsv", cache)
            table = pd.read_csv(path, sep="\t", names=["id", "text", "labels"], dtype="str", na_filter=False)
            sources.append(source(path, len(table)))
            felt = table["labels"].map(
                lambda numbers: [emotions[each] for each in numbers.split(",") if each in emotions]
            )
            tables.append(table.assign(label=felt.str[0], split=side)[felt.str.len() == 1])
        return tables
