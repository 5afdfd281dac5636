"""Wording that messages share."""


def counted(count: int, noun: str) -> str:
    """'1 well', '1,200 wells'."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {noun}s"
