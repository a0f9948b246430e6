"""Counts and amounts in words, as the macros of the same names in `sql/views/wording.sql` write them."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    """Three digits in the unit that suits them."""
    if abs(seconds) >= 99.95:
        return f"{seconds:.0f} s"
    scale, unit = next(
        ((s, u) for s, u in ((1, "s"), (1e3, "ms"), (1e6, "µs")) if abs(seconds) * s >= 0.9995), (1e9, "ns")
    )
    return f"{seconds * scale:.3g} {unit}"


def quantity(amount: float, unit: object) -> str:
    if unit == "s":
        return duration(amount)
    return f"{amount:{'.0f' if 1000 <= abs(amount) < 1e15 else '.4g'}} {unit or ''}".strip()
