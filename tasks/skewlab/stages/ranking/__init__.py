"""The same stages, for a study whose objective is a ranking. `check` is shared."""
