"""Where rows come from. A new study is a `Loader`, a line in `LOADERS`, and its parameters in `NAME.yaml`."""

from pathlib import Path

import pandas as pd

from skewlab.base.errors import SkewlabError
from skewlab.base.params import RANKING, Data
from skewlab.base.registry import look_up
from skewlab.base.settings import read_yaml
from skewlab.data.images import import_images
from skewlab.data.read import column_name
from skewlab.data.rows import Profile, prepare_rows
from skewlab.studies.base import Library, Loader

LOADERS = {
    "file": "file:UserFile",
    "weakly_labelled": "labelled:WeaklyLabelled",
    "nsmc": "korean:Nsmc",
    "korean_reviews": "korean:Reviews",
    "digits": "digits:Digits",
    "goodbooks_covers": "covers.goodbooks:Goodbooks",
    "goodreads_snapshot": "covers.snapshot:GoodreadsSnapshot",
    "author_books": "authors:AuthorBooks",
    "books": "books.loading:Books",
    "msctd": "dialogues:Msctd",
    "mvsa": "dialogues:Mvsa",
}
BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))}


def make_loader(data: Data) -> Loader:
    loader: Loader = look_up("loader", data.loader, LOADERS, __name__).parse(data.options, "data.options")
    return loader


def template_for(name: str, source: Path) -> str | None:
    """The built-in study to run on a source that has no label column: the one named, or one that knows its kind."""

    def loader(study: str) -> type[Loader]:
        found: type[Loader] = look_up(
            "loader", read_yaml(BUILT_IN[study])["studies"][study]["data"]["loader"], LOADERS, __name__
        )
        return found

    if name in BUILT_IN and loader(name).reads_own_data:
        return name
    return next((study for study in BUILT_IN if source.is_dir() and loader(study).recognises(source)), None)


def load_rows(
    path: Path, data: Data, cache: Path, images: Path | None = None
) -> tuple[pd.DataFrame, Profile]:
    """`images` is the folder in which to keep the rows' images."""
    loaded = make_loader(data).load(path, data, cache)
    if isinstance(loaded, Library):
        raise SkewlabError(f"The loader {data.loader!r} gives ratings, which need `metric: {RANKING}`.")
    absent = dict.fromkeys(loaded.origin.get("absent", {}))
    data = data.model_copy(update={"set_aside": (*data.set_aside, *loaded.too_small)} | absent)
    imported = import_images(loaded.table[column_name(data.image)], images) if data.image else None
    rows, profile = prepare_rows(loaded.table, data, imported)
    profile.origin = loaded.origin
    return rows, profile


def load_library(path: Path, data: Data, cache: Path) -> Library:
    if not isinstance(loaded := make_loader(data).load(path, data, cache), Library):
        raise SkewlabError(f"`metric: {RANKING}` ranks books by ratings. See `skewlab add books`.")
    return loaded
