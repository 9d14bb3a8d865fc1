"""An answer's Markdown as HTML that runs nothing, loads nothing and leads nowhere."""

from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

_renderer = MarkdownIt("js-default", {"breaks": True, "html": False}).disable(
    ["image", "link", "autolink", "reference"]
)


def as_html(text: str) -> SafeString:
    return SafeString(_renderer.render(text))
