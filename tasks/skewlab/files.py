from skewlab.base.files import read_json, remove, replacing, write_json, write_text  # noqa: F401
