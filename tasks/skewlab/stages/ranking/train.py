"""`train@NAME`: one recommender, with and without the boost."""

from dataclasses import asdict
from pathlib import Path

from skewlab.base.params import Params
from skewlab.recommending.matrix import RankingTrainer
from skewlab.recommending.readers import Readers
from skewlab.stages.store import Store


def run(root: Path, params: Params, name: str) -> None:
    matrix = params.matrices[name]
    store = Store(root, params, matrix.study)
    content = store.result(matrix.inputs[0])
    readers = Readers(store.rows(), store.split, len(content.catalogue), store.study.seed)
    ranked = RankingTrainer(matrix, readers, content).run(f"Training {name}")
    store.save_result(f"experiments/{name}", [*map(asdict, ranked.cells)], ranked)
