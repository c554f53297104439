"""Knowledge bases, and the linking of names to them."""

from .build import build_kb
from .store import Store

__all__ = ["Store", "build_kb"]
