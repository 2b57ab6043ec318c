"""Experiment tables for imbalanced, weakly labelled data that anyone can rebuild."""
