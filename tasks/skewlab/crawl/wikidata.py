"""Wikidata's statements about authors, found by their Goodreads id."""

import hashlib
from collections import defaultdict
from pathlib import Path
from typing import Annotated

import requests
from pydantic import Field, StringConstraints
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from skewlab.base.errors import SkewlabError
from skewlab.base.files import read_json, write_json
from skewlab.base.settings import Settings
from skewlab.crawl.transport import user_agent

BATCH = 200
GOODREADS_AUTHOR = "P2963"


class Wikidata(Settings):
    contact: Annotated[str, StringConstraints(pattern=r"^[ -~]{3,200}$")]  # Wikimedia asks who is querying
    url: str = "https://query.wikidata.org/sparql"
    properties: dict[str, Annotated[str, StringConstraints(pattern=r"^P\d+$")]] = Field(
        default_factory=lambda: {"gender": "P21", "country": "P27"}, min_length=1
    )

    def statements(self, author_ids: list[str], cache: Path) -> list[dict[str, str]]:
        """A row per author that has an item. An id that two items claim is left out, as either may be wrong."""
        ids = sorted({each for each in author_ids if each.isascii() and each.isdigit()})
        items: dict[str, set[str]] = defaultdict(set)
        values: dict[tuple[str, str], set[str]] = defaultdict(set)
        for start in range(0, len(ids), BATCH):
            for found in self._ask(self._query(ids[start : start + BATCH]), cache):
                items[found["id"]].add(found["author"].rpartition("/")[2])
                for name, code in self.properties.items():
                    # "Unknown value" is an address without a label.
                    if (label := found.get(f"{code}Label")) and not label.startswith("http"):
                        values[found["id"], name].add(label)
        return [
            {"author_id": key, "source": f"Wikidata {min(items[key])}"}
            | {name: "|".join(sorted(values[key, name])) for name in self.properties}
            for key in ids
            if len(items[key]) == 1
        ]

    def _query(self, ids: list[str]) -> str:
        codes, listed = list(self.properties.values()), " ".join(f'"{each}"' for each in ids)
        return (
            f"SELECT ?id ?author {' '.join(f'?{code}Label' for code in codes)} WHERE {{ "
            f"VALUES ?id {{ {listed} }} ?author wdt:{GOODREADS_AUTHOR} ?id . "
            + "".join(f"OPTIONAL {{ ?author wdt:{code} ?{code} }} " for code in codes)
            + 'SERVICE wikibase:label { bd:serviceParam wikibase:language "en,mul" } }'
        )

    def _ask(self, query: str, cache: Path) -> list[dict[str, str]]:
        """One query at a time. Answers are kept, so a rerun asks only for the rest."""
        kept = cache / "wikidata" / f"{hashlib.sha256((self.url + query).encode()).hexdigest()[:24]}.json"
        if not kept.exists():
            retry = Retry(
                4, backoff_factor=1, status_forcelist=(429, 500, 502, 503, 504), retry_after_max=120
            )
            headers = {"User-Agent": user_agent(self.contact), "Accept": "application/sparql-results+json"}
            try:
                with requests.Session() as session:
                    session.mount(self.url, HTTPAdapter(max_retries=retry))
                    reply = session.get(self.url, params={"query": query}, headers=headers, timeout=70)
                reply.raise_for_status()
                bindings = reply.json()["results"]["bindings"]
                write_json(kept, [{name: each["value"] for name, each in row.items()} for row in bindings])
            except (requests.RequestException, KeyError, TypeError) as error:
                raise SkewlabError(
                    f"{self.url} gave no answer ({type(error).__name__}). Run again later; what came is kept."
                ) from None
        return list(read_json(kept))
