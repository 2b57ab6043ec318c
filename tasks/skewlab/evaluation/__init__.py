"""Scores, their intervals, and the comparisons that make a table."""
