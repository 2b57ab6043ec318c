"""A book's emotion from its cover, with labels from the shelves that readers put it on."""
