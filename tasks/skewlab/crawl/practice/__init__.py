"""A synthetic site on loopback, in the markup of the real ones."""
