"""Reading and writing texts and their chains. The readers know nothing of spaCy."""

from .document import Document, Offsets
from .markup import parse_markup
from .sources import read_documents

__all__ = ["Document", "Offsets", "parse_markup", "read_documents"]
