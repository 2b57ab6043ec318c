"""The `skewlab` command."""

import atexit
import gc
import signal
import sys
from pathlib import Path

from skewlab.base.errors import short_errors


def stage(name: str) -> None:
    from skewlab.workspace.running import run_stage

    with short_errors():
        run_stage(Path.cwd(), name)


def main() -> None:
    # `skewlab stage NAME` is what `dvc.yaml` runs. It goes around the command-line parser to start quickly.
    if len(sys.argv) == 3 and sys.argv[1] == "stage":
        from skewlab.base.processes import die_with_parent
        from skewlab.workspace import warm

        die_with_parent()
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        with short_errors():
            status = warm.delegate(sys.argv[2])
        if status is None:
            stage(sys.argv[2])
        sys.exit(status)

    # A short command is mostly imports, through which the collector would search again and again, and at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    from skewlab.cli import app

    with short_errors():
        app()


if __name__ == "__main__":
    main()
