"""Why something did not run, in the words of the table."""

import traceback
from dataclasses import dataclass

from skewlab.base.errors import NotApplicable, SkewlabError

MODEL_FORMAT = 1  # of what `refit` saves
OK, NOT_APPLICABLE, FAILED = "ok", "not_applicable", "failed"


@dataclass(frozen=True)
class Trouble:
    status: str
    reason: str

    @classmethod
    def of(cls, error: Exception) -> "Trouble":
        if isinstance(error, SkewlabError):
            return cls(NOT_APPLICABLE if isinstance(error, NotApplicable) else FAILED, str(error))
        said = " ".join(traceback.format_exception_only(error)[-1].split())
        return cls(FAILED, said[:300])

    def error(self) -> SkewlabError:
        return (SkewlabError if self.status == FAILED else NotApplicable)(self.reason)
