"""The enumerations as plain integers, for array code.

NumPy takes five times as long to compare a short array with a member of an `IntEnum`, and the
link prior makes about a hundred such comparisons for each document.
"""

from functools import cache
from types import SimpleNamespace
from typing import Any

import numpy as np

from ...core import layout, pairs
from . import columns


def plain(enumeration: Any) -> SimpleNamespace:
    return SimpleNamespace(**{member.name: int(member) for member in enumeration})


Class, Form, Slot = map(plain, (columns.Class, columns.Form, columns.Slot))
Kind, Role = map(plain, (layout.Kind, layout.Role))
Alias, Compared, Match = map(plain, (pairs.Alias, pairs.Compared, pairs.Match))
Persona, Syntax, Words = map(plain, (pairs.Persona, pairs.Syntax, pairs.Words))


@cache
def _mask(wanted: tuple[int, ...]) -> np.ndarray:
    return np.isin(np.arange(32), wanted)


def one_of(values: np.ndarray, *wanted: int) -> np.ndarray:
    """`np.isin` for small integers, which is several times faster on short arrays."""
    return _mask(wanted).take(values.astype(np.intp))
