"""Data Docs as one page: Great Expectations renders the results, in a frame that loads nothing from the web."""

import html
import re
from typing import Any

from great_expectations.render.renderer import ValidationResultsColumnSectionRenderer
from great_expectations.render.view import DefaultJinjaSectionView
from jinja2 import Environment, PackageLoader, pass_context

from skewlab.validation.check import Outcome


class _View(DefaultJinjaSectionView):
    @pass_context
    def render_content_block(self, context: Any, content_block: Any, *args: Any, **kwargs: Any) -> Any:
        # The library writes plain strings, such as unexpected values, into the page as they are.
        if isinstance(content_block, str):
            return html.escape(content_block)
        return super().render_content_block(context, content_block, *args, **kwargs)

    def generate_html_element_uuid(self, prefix: str | None = None) -> str:
        return prefix or "block"  # random ids would change the page, and so `dvc.lock`, on every run


def data_docs(title: str, outcome: Outcome) -> str:
    view, renderer = _View(), ValidationResultsColumnSectionRenderer()
    sections = []
    for table, result in outcome.results.items():
        by_column: dict[str, list[Any]] = {}
        for each in result.results:
            by_column.setdefault(each.expectation_config.kwargs.get("column", ""), []).append(each)
        for results in by_column.values():
            rendered = view.render(
                {"section": renderer.render(results).to_json_dict(), "section_loop": {"index": 1}}
            )
            sections.append((table, re.sub(r"\s*\n\s*", "\n", rendered)))
    pages = Environment(loader=PackageLoader("skewlab.validation"), autoescape=True)
    return pages.get_template("docs.html").render(title=title, outcome=outcome, sections=sections)
