"""The joint states of type, gender and number that an entity can be in."""

import numpy as np

TYPES = ("PERSON", "ORG", "PLACE", "TIME", "EVENT", "THING")
GENDERS = (None, "male", "female", "neuter")  # None: unknown, or a person who is "they"
NUMBERS = ("singular", "plural")

# (type, gender, number, prior). Stored weights depend on this order.
STATES = (
    ("PERSON", "male", "singular", 0.08),
    ("PERSON", "female", "singular", 0.08),
    ("PERSON", None, "singular", 0.02),
    ("PERSON", None, "plural", 0.10),
    ("ORG", "neuter", "singular", 0.07),
    ("ORG", "neuter", "plural", 0.02),
    ("PLACE", "neuter", "singular", 0.10),
    ("PLACE", "neuter", "plural", 0.02),
    ("TIME", "neuter", "singular", 0.05),
    ("TIME", "neuter", "plural", 0.02),
    ("EVENT", "neuter", "singular", 0.08),
    ("EVENT", "neuter", "plural", 0.03),
    ("THING", "neuter", "singular", 0.21),
    ("THING", "neuter", "plural", 0.11),
    ("THING", "male", "singular", 0.005),  # animals, ships
    ("THING", "female", "singular", 0.005),
)
STATE_PRIOR = np.array([state[3] for state in STATES], np.float32)

# [state, value] is 1 where the state has that value, so `beliefs @ IS_TYPE` is P(type).
IS_TYPE, IS_GENDER, IS_NUMBER = (
    np.array([[state[column] == value for value in values] for state in STATES], np.float32)
    for column, values in enumerate((TYPES, GENDERS, NUMBERS))
)
_IS_VALUE = np.hstack([IS_TYPE, IS_GENDER, IS_NUMBER])
_SURE_GENDER = 0.7
_FLOOR = 0.003


def belief(
    types: dict[str, float] | None = None,
    genders: dict[str | None, float] | None = None,
    numbers: dict[str, float] | None = None,
) -> np.ndarray:
    """P(state | evidence), for evidence with these likelihoods. Nothing is ruled out wholly."""
    odds = STATE_PRIOR.copy()
    for column, likelihoods in enumerate((types, genders, numbers)):
        if likelihoods is not None:
            odds *= [likelihoods.get(state[column], _FLOOR) for state in STATES]  # type: ignore[arg-type]
    odds = np.maximum(odds / odds.sum(), _FLOOR * STATE_PRIOR)
    return odds / odds.sum()


def likeliest(beliefs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Indices into TYPES, GENDERS and NUMBERS. A gender that is in doubt is None."""
    shares = beliefs @ _IS_VALUE
    types, genders = shares[:, : len(TYPES)], shares[:, len(TYPES) : -len(NUMBERS)]
    return types.argmax(axis=1), (genders > _SURE_GENDER).argmax(axis=1), shares[:, -1] > 0.5
