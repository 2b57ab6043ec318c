"""Fitting every cell of an experiment, choosing on validation rows, and refitting the one to use."""
