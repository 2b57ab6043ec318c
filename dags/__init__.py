"""DAG files. They are thin: the work is in `skewlab.orchestration`."""
