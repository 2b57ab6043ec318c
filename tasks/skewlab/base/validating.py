"""Starting Great Expectations, which takes seconds to import, without analytics or progress bars."""

import os
import sys
from typing import Any


def quiet_great_expectations() -> None:
    """Before it is imported. Spark Connect's import warns, or under `python -c` exits."""
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    sys.modules.setdefault("pyspark.sql.connect", None)  # type: ignore[arg-type]


def frames_source() -> Any:
    """A data source for data frames, in a context that keeps no files."""
    quiet_great_expectations()
    import great_expectations as gx
    from great_expectations.data_context.types.base import ProgressBarsConfig

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    return context.data_sources.add_pandas("study")
