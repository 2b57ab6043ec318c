"""Which pages to visit on each site."""
