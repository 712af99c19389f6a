"""HTML and SVG from Jinja2 templates. Every value is escaped unless it is `Markup`, so users' text stays text."""

from functools import lru_cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

_ENVIRONMENT = Environment(
    loader=PackageLoader("mai_core", ""),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


def render(template_path: str, /, **values: object) -> Markup:
    """Fill in a template file. Its path starts inside `mai_core`, as in "figures/templates/cards.html"."""
    return Markup(_ENVIRONMENT.get_template(template_path).render(values))


def fragment(source: str, /, **values: object) -> Markup:
    """Fill in a one-line template. The source must be a literal: users' text goes into the values.

    >>> print(fragment("<b>{{ level }}</b>", level=">50K"))
    <b>&gt;50K</b>
    """
    return Markup(_compiled(source).render(values))


@lru_cache
def _compiled(source: str) -> Template:
    return _ENVIRONMENT.from_string(source)
