from skewlab.base.settings import Settings, read_yaml  # noqa: F401
