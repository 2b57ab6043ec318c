"""Judging results: against an earlier revision, and splits that were made elsewhere."""
