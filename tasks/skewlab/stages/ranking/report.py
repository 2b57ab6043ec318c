"""`report@STUDY`: a ranking study's table, in every form, and the choice of what to refit."""

from pathlib import Path

import numpy as np
import pandas as pd

from skewlab.base.files import replacing, write_json
from skewlab.base.params import RANKING, Params, short_name
from skewlab.base.spreadsheet import write_rows
from skewlab.base.status import OK
from skewlab.evaluation.table import rounded, shown_options
from skewlab.recommending.matrix import Ranked
from skewlab.report import ranking
from skewlab.report.words import Row
from skewlab.stages.publishing import prune, write_page, write_plots, write_tables
from skewlab.stages.ranking.store import RankingStore

GROUPS_SHOWN = 8


def run(root: Path, params: Params, name: str) -> None:
    store = RankingStore(root, params, name)
    prune(store)
    keys = {short_name(key, name): key for key in params.matrices_of(name)}
    results: dict[str, Ranked] = {short: store.result(f"experiments/{key}") for short, key in keys.items()}
    table = ranking.ranking_table(results, len(store.catalogue), store.study.seed)
    baselines = [short for short, key in keys.items() if params.matrices[key].model == "popularity"]
    verdict, ratings = ranking.ranking_verdict(table, baselines), len(store.split.part)
    write_tables(
        store, table, [], {"verdict": verdict, "rows": ratings, "classes": {}, "origin": store.origin}
    )

    best = next((row for row in table if row["recommended"]), table[0])
    _write_predictions(store, table, results, best)
    curves = ranking.trade_offs(dict(sorted(results.items(), key=lambda pair: pair[0] != best["experiment"])))
    grid = [
        {column: rounded(value) for column, value in point.items()}
        | {"experiment": short, "options": shown_options(point["options"])}
        | {"is_chosen": len(ranked.grid) > 1 and point["options"] == ranked.cells[0].options}
        for short, ranked in results.items()
        for point in ranked.grid
    ]
    write_page(
        store,
        "ranking.html",
        table=table,
        verdict=verdict,
        origin=store.origin,
        ratings=ratings,
        books=len(store.catalogue),
        curves=curves,
        lines={short: [point[1:] for point in points] for short, points in curves.items()},
        grid=grid,
        genres=ranking.genre_rows(store.result(params.matrices[keys[best["experiment"]]].inputs[0])),
        groups={f"By {attribute}": _group_sizes(column) for attribute, column in store.attributes.items()},
    )
    choice = {"main": [keys[best["experiment"]], best["strategy"]]} if best["recommended"] else {}
    write_json(store.work / "choice.json", {"tracks": choice, "parameters": params.of_study(name)})


def _group_sizes(column: pd.Series) -> dict[str, int]:
    counts = column[column != ""].str.split("|").explode().str.strip().value_counts()
    rest = (
        {f"{len(counts) - GROUPS_SHOWN} others": counts[GROUPS_SHOWN:].sum()}
        if len(counts) > GROUPS_SHOWN
        else {}
    )
    return counts[:GROUPS_SHOWN].to_dict() | rest | {"unknown": (column == "").sum()}


def _write_predictions(store: RankingStore, table: list[Row], results: dict[str, Ranked], best: Row) -> None:
    """Parquet with a row per cell and reader, and CSV of the recommended cell's lists."""
    ids, titles = (store.catalogue[column].to_numpy() for column in ("book_id", "title"))
    columns = [
        "test_set",
        "experiment",
        "strategy",
        "id",
        "group",
        "label",
        "prediction",
        RANKING,
        "recall_10",
    ]
    cells, lists, points = [pd.DataFrame(columns=columns)], pd.DataFrame(columns=["label", "prediction"]), []
    for row in (row for row in table if row["status"] == OK):
        scored = ranking.of_cell(results[row["experiment"]], row["strategy"]).dropna(subset=RANKING)
        # A reader is comparable between two tables only if the same books were hidden, which `label` tells.
        named = {"group": scored["id"], "prediction": [" ".join(ids[top]) for top in scored["top"]]}
        cells.append(scored.assign(**{name: row[name] for name in columns[:3]}, **named)[columns])
        if row is best and len(scored):
            hits, top = np.stack(scored["hits"]), np.stack(scored["top"])
            reader, place = np.indices(hits.shape).reshape(2, -1)
            lists = pd.DataFrame(
                {"id": scored["id"].to_numpy()[reader], "rank": place + 1, "title": titles[top.ravel()]}
            )
            lists = lists.assign(label=np.where(hits.ravel(), "relevant", "other"), prediction="relevant")
            found = hits.cumsum(axis=1)
            recalls, precisions = (
                found / scored[["liked"]].to_numpy(),
                found / np.arange(1, hits.shape[1] + 1),
            )
            points = [*zip(recalls.mean(axis=0).round(4), precisions.mean(axis=0).round(4), strict=True)]
    with replacing(store.reports / "predictions.parquet") as path:
        pd.concat(cells[1:] or cells).to_parquet(path, index=False)
    write_rows(store.reports / "predictions.csv", lists)
    write_plots(store, table, points, [])
