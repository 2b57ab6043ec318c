"""Copying a user's data into a workspace: a table or a folder as it is, or a table with its images."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from skewlab.base.errors import SkewlabError
from skewlab.base.files import replacing, sha256
from skewlab.base.params import Data
from skewlab.data.read import column_name
from skewlab.studies.file import TABLE, read_user_data


def stored_path(name: str, source: Path, has_images: bool) -> str:
    """A plain name, since DVC would read `${` or `*` in the user's. The endings tell the format."""
    endings = [
        ending.lower() for ending in source.suffixes[-2:] if ending[1:].isalnum() and ending[1].isalpha()
    ]
    return f"data/{name}/source{'' if has_images or source.is_dir() else ''.join(endings)}"


@contextmanager
def gathered(root: Path, source: Path, data: Data) -> Iterator[Path]:
    """Yields the data to check. If the block ends well, it is at `data.path`."""
    with replacing(root / data.path) as temporary:
        if data.image:
            _copy_with_images(source, data, temporary)
            yield temporary
        elif source.is_dir():
            if root.is_relative_to(source.resolve()):
                raise SkewlabError(
                    f"{source} holds the workspace itself. Put the data in a folder of its own."
                )
            yield source
            shutil.copytree(
                source, temporary, ignore=shutil.ignore_patterns(".*", "*.dvc"), copy_function=shutil.copyfile
            )
        else:
            yield source
            shutil.copyfile(source, temporary)


def _copy_with_images(source: Path, data: Data, target: Path) -> None:
    table = read_user_data(source, list(data.roles.values()), data.image)
    (target / "images").mkdir(parents=True)

    def copied(path: str) -> str:
        file = Path(path)
        if not file.is_file():
            return f"images/missing/{file.name}"
        name = f"images/{sha256(file)[:16]}-{file.name[-80:]}"
        shutil.copyfile(file, target / name)
        return name

    column = column_name(str(data.image))
    table.assign(**{column: table[column].map(copied)}).to_csv(target / TABLE, index=False)
