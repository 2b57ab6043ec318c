"""`features@NAME`: the books' genres. They come from text alone, so no reader's rating can leak through them."""

from pathlib import Path

from threadpoolctl import threadpool_limits

from skewlab.base.params import Params
from skewlab.base.status import OK
from skewlab.recommending.base import Content
from skewlab.recommending.genres import make_genres
from skewlab.stages.ranking.store import RankingStore


def run(root: Path, params: Params, name: str) -> None:
    features = params.features[name]
    store, genres = RankingStore(root, params, features.study), make_genres(features)
    with threadpool_limits(1):  # the same clusters on any number of cores
        genre = genres.find(store.catalogue)
    catalogue = store.catalogue.drop(columns=["description", "shelves", "reviews"]).assign(genre=genre)
    store.save_result(f"features/{name}", [{"status": OK}], Content(catalogue, store.attributes))
