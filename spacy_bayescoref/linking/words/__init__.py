"""Word lists for reading names, in the linker and the corpus step."""

from functools import cache
from importlib.resources import files


@cache
def word_groups(name: str) -> tuple[tuple[str, ...], ...]:
    """The lines of a list, each split into words."""
    lines = files(__name__).joinpath(f"{name}.txt").read_text("utf-8").splitlines()
    return tuple(tuple(line.split()) for line in lines if line and not line.startswith("#"))


@cache
def word_set(name: str) -> frozenset[str]:
    return frozenset(word for group in word_groups(name) for word in group)


@cache
def word_labels(name: str) -> dict[str, str]:
    """Each word of a list whose lines start with a label, and that label."""
    return {word: label for label, *words in word_groups(name) for word in words}
