"""Pages to records. Fetched and saved pages go through the same functions."""
