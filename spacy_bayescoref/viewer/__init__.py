"""One self-contained page that shows a text's chains."""

from .page import Html, page_pieces, render

__all__ = ["Html", "page_pieces", "render"]
