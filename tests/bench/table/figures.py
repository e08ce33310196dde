"""A line of the table."""

import statistics
from dataclasses import dataclass

_LINE = "{:58}{:>13}{:>13}{:>9}{:>12}  {}"
HEADING = _LINE.format("", "Magshelf", "baseline", "ratio", "target", "")


@dataclass(frozen=True)
class Figure:
    """The target bounds the ratio where there is a baseline, and else the figure itself."""

    work: str
    unit: str
    ours: float
    baseline: float | None = None
    at_most: float | None = None
    at_least: float | None = None

    @property
    def score(self):
        return self.ours if self.baseline is None else self.ours / self.baseline

    @property
    def met(self):
        return (self.at_most is None or self.score <= self.at_most) and (
            self.at_least is None or self.score >= self.at_least
        )

    def __str__(self):
        bounds = {"<=": self.at_most, ">=": self.at_least}
        target = " ".join(f"{sign} {at:g}" for sign, at in bounds.items() if at is not None)
        compared = self.baseline is not None
        return _LINE.format(
            self.work,
            self._amount(self.ours),
            self._amount(self.baseline) if compared else "",
            f"{self.score:.3g}x" if compared else "",
            target and target + ("x" if compared else ""),
            target and ("ok" if self.met else "MISSED"),
        ).rstrip()

    def _amount(self, value):
        return f"{value:{',.0f' if value >= 100 else '.3g'}} {self.unit}"


p50 = statistics.median


def p95(samples):
    return statistics.quantiles(samples, n=20, method="inclusive")[-1]
