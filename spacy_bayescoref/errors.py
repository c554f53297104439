"""The error that users are meant to read."""


class BayescorefError(ValueError):
    """Bad input or set-up. The message is one line that names the cause and the remedy."""
