"""A ranking study's table, and what it says."""

from typing import Any

import pandas as pd

from skewlab.base.params import RANKING
from skewlab.base.status import OK
from skewlab.evaluation.bootstrap import Key, compare, interval, mean_draws
from skewlab.evaluation.table import rounded, shown_options
from skewlab.recommending.base import Content
from skewlab.recommending.matrix import Ranked
from skewlab.recommending.scoring import summary
from skewlab.report.words import Row, incomplete, number

COLUMNS = [
    *("test_set", "experiment", "strategy", "status", "reason", "recommended", "track", "optimistic"),
    *("ndcg_10", "ndcg_10_low", "ndcg_10_high", "recall_10", "rmse", "coverage"),
    *("under_read_share", "unknown_share", "fold_in_correlation"),
    *("objective", "score", "score_low", "score_high", "validation"),
    *("gain", "gain_low", "gain_high", "versus_none", "versus_recommended", "rows", "chosen"),
]


def of_cell(ranked: Ranked, strategy: str) -> pd.DataFrame:
    assert ranked.test is not None
    return ranked.test[ranked.test["strength"] == ranked.strengths[strategy]]


def ranking_table(results: dict[str, Ranked], books: int, seed: int) -> list[Row]:
    """Intervals come from one set of resamples of the readers, so comparisons are paired."""
    table, draws = [], {}
    for name, ranked in results.items():
        for cell in ranked.cells:
            row: Row = dict.fromkeys(COLUMNS) | {"test_set": "test", "track": "main", "objective": RANKING}
            row |= {
                "experiment": name,
                "strategy": cell.strategy,
                "status": cell.status,
                "reason": cell.reason,
            }
            table.append(
                row := row | {"recommended": False, "optimistic": False, "validation": cell.validation}
            )
            if cell.status == OK:
                scored = of_cell(ranked, cell.strategy)
                draws[name, cell.strategy] = mean_draws(scored[RANKING].dropna().to_numpy(), seed)
                low, high = interval(draws[name, cell.strategy])
                point = next(point for point in ranked.grid if point["options"] == cell.options)
                row |= summary(scored, books) | {"fold_in_correlation": point["fold_in_correlation"]}
                row |= {"ndcg_10_low": low, "ndcg_10_high": high, "score_low": low, "score_high": high}
                row |= {
                    "score": row[RANKING],
                    "rows": int(scored[RANKING].count()),
                    "chosen": shown_options(cell.options),
                }
    if ran := [row for row in table if row["status"] == OK]:
        # The boost trades relevance away on purpose, so the model is chosen without it.
        best = max(ran, key=lambda row: (row["strategy"] == "none", row["validation"]))
        best["recommended"] = True
        cells = {_key(row): row for row in ran}
        for column, against in (
            ("versus_recommended", dict.fromkeys(cells, _key(best))),
            ("versus_none", {key: (key[0], "none") for key in cells}),
        ):
            for key, found in compare(column, against, draws).items():
                cells[key].update(found)
    return [{name: rounded(value) for name, value in row.items()} for row in table]


def _key(row: Row) -> Key:
    return row["experiment"], row["strategy"]


def ranking_verdict(table: list[Row], baselines: list[str]) -> list[str]:
    """`baselines` are the experiments that recommend by popularity."""
    ran = {_key(row): row for row in table if row["status"] == OK}
    if not (best := next((row for row in table if row["recommended"]), None)):
        return ["No cell ran, so there is no recommendation."]
    against = [f", against {number(ran[key]['score'])} for {key[0]}" for key in ran if key[0] in baselines][
        :1
    ]
    said = [
        f"{best['experiment']} is recommended: nDCG@10 {number(best['score'])} ({number(best['score_low'])} to "
        f"{number(best['score_high'])}) for {best['rows']:,} readers that it was not trained on{''.join(against)}."
    ]
    if (boosted := ran.get((best["experiment"], "boost"))) and boosted is not best and best["score"]:
        said.append(
            f"The boost takes the top-ten share of a reader's under-read groups from {best['under_read_share']:.1%} "
            f"to {boosted['under_read_share']:.1%}, and changes nDCG by {boosted['score'] / best['score'] - 1:+.1%}."
        )
    if starred := [row for row in ran.values() if row["rmse"] is not None and row is not best]:
        closest = min(starred, key=lambda row: row["rmse"])
        said.append(
            f"{closest['experiment']} predicts stars with an RMSE of {number(closest['rmse'])}, "
            f"and ranking by them gives {number(closest['score'])}."
        )
    return said + incomplete(table)


def trade_offs(results: dict[str, Ranked]) -> dict[str, list[tuple[float, float, float]]]:
    """Per experiment: the boost's strength, the share of under-read groups, and nDCG."""
    means = {
        name: ranked.test.groupby("strength", as_index=False)[["under_read_share", RANKING]].mean().dropna()
        for name, ranked in results.items()
        if ranked.test is not None
    }
    return {
        name: list(each.itertuples(index=False, name=None)) for name, each in means.items() if len(each) > 1
    }


def genre_rows(content: Content) -> list[dict[str, Any]]:
    rows = [
        {"name": name, "books": len(books), "author": authors.index[0], "share": authors.iloc[0] / len(books)}
        | {"titles": books["title"].head(3).tolist()}
        for name, books in content.catalogue.groupby("genre")
        for authors in [books["author"].value_counts()]
    ]
    return sorted(rows, key=lambda row: -row["books"])
