"""Weak labels: a word list, grown from seed words, labels text that nobody has labelled."""
