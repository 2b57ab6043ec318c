"""Ratings, a catalogue and what is known of its authors, for the recommender."""
