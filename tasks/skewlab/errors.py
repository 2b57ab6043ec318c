from skewlab.base.errors import NotApplicable, SkewlabError, short_errors, unknown  # noqa: F401
