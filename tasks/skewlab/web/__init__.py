"""The web app: pages and a JSON API over the trained studies of a workspace."""
