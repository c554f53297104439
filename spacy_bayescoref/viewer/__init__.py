"""One self-contained page that shows a text's chains."""

from .page import Html, article, page_frame, render

__all__ = ["Html", "article", "page_frame", "render"]
