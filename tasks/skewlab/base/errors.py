"""Errors that are shown to people as a sentence, without a traceback."""

import difflib
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

# The exit status of a stage that refused its inputs, as in a failed validation. Another try would end alike.
REFUSED = os.EX_DATAERR


class SkewlabError(Exception):
    """Something the user can put right. The message names the cause and the fix."""


class Final(SkewlabError):
    """A failure that another try would repeat."""


class LeakError(Exception):
    """A model was asked to score a row that it was fitted on."""


class NotApplicable(SkewlabError):
    """A cell cannot run on this data or model. The message goes into the table."""


def unknown(kind: str, name: str, known: Iterable[str]) -> SkewlabError:
    """An error for a name that is not among `known`, suggesting the near miss."""
    names = list(known)
    if close := difflib.get_close_matches(name, names, n=1):
        return SkewlabError(f"Unknown {kind} {name!r}. Did you mean {close[0]!r}?")
    listed = ", ".join(name[:40] for name in names[:30]) + (", ..." if len(names) > 30 else "")
    return SkewlabError(
        f"Unknown {kind} {name!r}. " + (f"Choose from: {listed}." if names else "There is none.")
    )


@contextmanager
def short_errors(status: int = 1) -> Iterator[None]:
    """End the process with a one-line message for bad input, a missing file or a full disk."""
    try:
        yield
    except BrokenPipeError:  # as under `| head`
        os._exit(status)
    except (SkewlabError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        raise SystemExit(status) from None
