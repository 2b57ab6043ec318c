"""Self-contained HTML: no scripts, and nothing loaded from elsewhere."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from skewlab.report.words import metric_name, number


def render(template: str, **values: Any) -> str:
    pages = Environment(
        loader=PackageLoader("skewlab.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"number": number, "metric": metric_name, "count": "{:,}".format}
    return pages.get_template(template).render(values)
