"""Crawlers that turn Goodreads and Naver pages into snapshots. Studies read `snapshot` alone."""
