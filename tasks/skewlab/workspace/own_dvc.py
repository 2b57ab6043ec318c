"""DVC's command line, as skewlab starts it: safe to kill at any moment."""

import sys
from pathlib import Path
from typing import Any

import psutil
from dvc.cli import main
from dvc.utils.serialize import _common

from skewlab.base.files import replacing
from skewlab.base.processes import die_with_parent


def _is_running(pid: int) -> bool:
    try:
        return bool(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    except psutil.Error as error:
        return not isinstance(error, psutil.NoSuchProcess)


def _dump_whole(path: str, *arguments: Any, dump: Any = _common._dump_data, **options: Any) -> None:
    with replacing(Path(path)) as temporary:
        dump(str(temporary), *arguments, **options)


if __name__ == "__main__":
    # Left alone, DVC would go on to the next stage after the command that started it was killed.
    die_with_parent()
    # DVC honours the locks of any process that exists. In a container, a killed one can linger unreaped.
    psutil.pid_exists = _is_running
    # It rewrites dvc.lock in place after every stage, for long enough that a kill often leaves it empty.
    _common._dump_data = _dump_whole
    sys.exit(main())
