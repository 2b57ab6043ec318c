"""What a table shows, in sentences."""

from typing import Any

Row = dict[str, Any]

METRIC_NAMES = {
    "macro_f1": "macro-F1",
    "weighted_f1": "weighted F1",
    "balanced_accuracy": "balanced accuracy",
    "mcc": "MCC",
    "g_mean": "G-mean",
    "roc_auc": "ROC AUC",
    "pr_auc": "PR AUC",
    "f1": "F1",
    "ndcg_10": "nDCG@10",
    "recall_10": "recall@10",
    "rmse": "RMSE",
    "under_read_share": "under-read",
    "cost": "cost per row",
}


def metric_name(metric: str) -> str:
    return METRIC_NAMES.get(metric, metric)


def number(value: float | None, signed: bool = False) -> str:
    return "" if value is None else f"{value:{'+' if signed else ''}.3f}"


def verdict(table: list[Row], largest: str, positive: str | None, floor: float | None) -> list[str]:
    """The headline for the main test set, then what else a reader must know."""
    baseline, *rows = [row for row in table if row["test_set"] == "test"]
    ran = [row for row in rows if row["status"] == "ok"]
    best = sorted((row for row in ran if row["recommended"]), key=lambda row: row["track"] != "main")
    said = []
    if not ran:
        said.append("No cell ran, so there is no recommendation.")
    elif all(row["versus_chance"] != "better" for row in ran):
        said.append(
            "No cell scores better than chance: no balanced accuracy is above a guess's by more than noise."
        )
    for row in best:
        track = f"In track {row['track']}, " if len(best) > 1 else ""
        strategy = "no strategy" if row["strategy"] == "none" else row["strategy"]
        said.append(
            f"{track}{row['experiment']} with {strategy} is recommended: {metric_name(row['objective'])} "
            f"{number(row['score'])} ({number(row['score_low'])} to {number(row['score_high'])}), "
            f"against {number(baseline['score'])} for always answering “{largest}”."
        )
        said += _against_none(row, ran)
        if floor is not None:
            held = row[f"precision_{positive}"]
            fate = "meets" if held >= floor else "misses"
            said.append(
                f"Its precision on the test rows is {number(held)}, which {fate} the floor of {floor:g}."
            )
        if row["accuracy"] < baseline["accuracy"]:
            said.append(
                f"Its accuracy, {number(row['accuracy'])}, is below the {number(baseline['accuracy'])} "
                "of that constant answer."
            )
    poor = {row["experiment"] for row in ran} - {
        row["experiment"] for row in ran if row["accuracy"] > baseline["accuracy"]
    }
    if poor := poor - {row["experiment"] for row in best}:
        said.append(
            f"Always answering “{largest}” has an accuracy of {number(baseline['accuracy'])}, "
            f"which no cell of {', '.join(sorted(poor))} beats."
        )
    return said + incomplete(rows)


def incomplete(cells: list[Row]) -> list[str]:
    failed = sum(row["status"] == "failed" for row in cells)
    return [f"{failed} of {len(cells)} cells failed, so this table is incomplete."] if failed else []


def _against_none(best: Row, ran: list[Row]) -> list[str]:
    if best["versus_none"] in ("better", "worse", "within noise"):
        gain = f"{number(best['gain'], True)}, from {number(best['gain_low'], True)} to {number(best['gain_high'], True)}"
        if best["versus_none"] == "within noise":
            return [f"The strategy is no better than doing nothing: its gain is within noise ({gain})."]
        return [f"The strategy is {best['versus_none']} than doing nothing ({gain})."]
    tried = [
        row["versus_none"] for row in ran if row["experiment"] == best["experiment"] and row["versus_none"]
    ]
    return (
        ["For this model, every strategy is no better than doing nothing."]
        if tried and "better" not in tried and not best["versus_none"]
        else []
    )


def addition(column: str, found: Row, metric: str, sign: int) -> str:
    """What `evaluation.table.added_by` found."""
    low, high = sorted((sign * found["low"], sign * found["high"]))
    effect = "helps" if low > 0 else "does harm" if high < 0 else "adds nothing beyond noise"
    return (
        f"The {column} {effect}: {found['with']} reads it and {found['without']} does not, and their paired "
        f"difference in {metric_name(metric)} is {number(found['gain'], True)} "
        f"({number(found['low'], True)} to {number(found['high'], True)})."
    )
