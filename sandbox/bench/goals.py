"""What a workload reports, and the table that shows it."""

from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class Row:
    """A figure. `met` is None if it has no goal, or if the goal could not be judged."""

    what: str
    figure: str
    goal: str = ""
    met: bool | None = None

    @property
    def verdict(self) -> str:
        if self.met is None:
            return "skipped" if self.goal else ""
        return "met" if self.met else "MISSED"


def at_least(what: str, value: float, limit: float, unit: str) -> Row:
    return Row(what, f"{value:.2f} {unit}", f"at least {limit:.4g} {unit}", value >= limit)


def at_most(what: str, value: float, limit: float, unit: str) -> Row:
    return Row(what, f"{value:.2f} {unit}", f"at most {limit:.4g} {unit}", value <= limit)


def under(what: str, value: float, limit: float, unit: str) -> Row:
    return Row(what, f"{value:.2f} {unit}", f"under {limit:.4g} {unit}", value < limit)


def close_to(what: str, value: float, expected: float, share: float) -> Row:
    is_close = abs(value - expected) <= share * abs(expected)
    return Row(what, f"{value:.3f}", f"{expected} within {100 * share:g}%", is_close)


def spread(values: list[float], unit: str) -> str:
    return f"{median(values):.4g} {unit} ({min(values):.4g} to {max(values):.4g})"


def table(results: dict[str, list[Row]]) -> str:
    lines = [("workload", "measure", "figure", "goal", "")]
    for name, rows in results.items():
        lines += [(name, row.what, row.figure, row.goal, row.verdict) for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
