import pytest

from skewlab.crawl.practice.server import PracticeServer
from skewlab.crawl.practice.site import PracticeSite
from skewlab.crawl.run import Job, make_snapshot
from skewlab.crawl.settings import CrawlSettings
from skewlab.crawl.snapshot import read_snapshot
from skewlab.crawl.tally import Tally


class Bench:
    """A small practice site, and folders to crawl it into."""

    def __init__(self, server, root):
        self.server, self.site, self.root = server, server.site, root
        self.fail = server.fail

    def block(self, goodreads=(), naver=(), **settings):
        block = self.site.settings(self.server.url) | {"backoff": 0.01, "tries": 2} | settings
        block["goodreads"] |= {"shelves": ["funny", "scary"], **dict(goodreads)}
        block["naver"] |= {"titles": [self.site.films[0].title], **dict(naver)}
        return block

    def crawl(self, site="goodreads", job=(), **settings):
        self.server.hits.clear()
        self.tally, self.folder = Tally(), self.root / "snapshots" / site
        settings = CrawlSettings.parse(self.block(**settings), "test")
        return make_snapshot(Job(site, settings, self.root / "state", **dict(job)), self.folder, self.tally)

    def read(self):
        return read_snapshot(self.folder)

    def asked(self, part=""):
        return [hit.target for hit in self.server.hits if part in f"{hit.target}$"]

    def files(self):
        """All that lies under snapshots/, hidden or not."""
        top = self.root / "snapshots"
        return {str(path.relative_to(top)): path.read_bytes() for path in top.rglob("*") if path.is_file()}


@pytest.fixture
def bench(tmp_path):
    with PracticeServer(PracticeSite(books=30)) as server:
        yield Bench(server, tmp_path / "one")


@pytest.fixture
def other(tmp_path):
    """The same site on another port, left undisturbed."""
    with PracticeServer(PracticeSite(books=30)) as server:
        yield Bench(server, tmp_path / "other")
