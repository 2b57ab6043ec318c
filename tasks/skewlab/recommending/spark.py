"""Spark MLlib's ALS."""

import os
import shutil
import sys
import warnings
from importlib.util import find_spec

import numpy as np
import pyarrow as pa

from skewlab.base.errors import NotApplicable
from skewlab.recommending.base import Ratings


def spark_factors(
    ratings: Ratings, rank: int, regularisation: float, iterations: int, master: str, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The books' factors and the readers'."""
    if not find_spec("pyspark") or not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        raise NotApplicable(
            "it needs Java and skewlab's `spark` extra: install them, then `dvc repro --force`"
        )
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    options = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "ERROR",
    }
    if master.startswith("local"):
        os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
        options |= {"spark.driver.host": "127.0.0.1", "spark.driver.memory": "4g"}
    entries = ratings.tocoo()
    with warnings.catch_warnings(
        action="ignore", category=FutureWarning
    ):  # about pandas 3, which is not used here
        from pyspark.ml.recommendation import ALS
        from pyspark.sql import SparkSession

        spark = SparkSession.builder.master(master).config(map=dict(options)).getOrCreate()
        try:
            frame = spark.createDataFrame(
                pa.table({"user": entries.row, "item": entries.col, "rating": entries.data})
            )
            model = ALS(rank=rank, regParam=regularisation, maxIter=iterations, seed=seed).fit(frame)
            found = [each.toArrow() for each in (model.itemFactors, model.userFactors)]
        finally:
            spark.stop()
    books, readers = (np.zeros((count, rank), np.float32) for count in ratings.shape[::-1])
    for factors, table in zip((books, readers), found, strict=True):
        factors[table["id"].to_numpy()] = np.stack(table["features"].to_numpy())
    return books, readers
