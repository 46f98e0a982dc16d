"""Numbers as people read them."""

from .report import Value


def scaled(value: float, units: list[str]) -> str:
    for unit in units[:-1]:
        if abs(value) < 999.5:
            return f"{value:.3g}{unit}"
        value /= 1000
    return f"{value:.3g}{units[-1]}"


def count(value: float) -> str:
    return scaled(value, ["", "k", "M", "G"])


def time(nanoseconds: float) -> str:
    return scaled(nanoseconds, [" ns", " µs", " ms", " s"])


def setting(value: Value) -> str:
    return value if isinstance(value, str) else f"{value:.12g}"
