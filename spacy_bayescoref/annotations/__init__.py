"""What users read from a `Doc`. Span groups are the only storage; every `._.` name is a getter."""


def register_extensions() -> None:
    """Add the `._.` getters. Building a component does this; call it to read saved `Doc`s."""
    from .getters import GETTERS

    for owner, name, getter in GETTERS:
        owner.set_extension(name, getter=getter, force=True)
