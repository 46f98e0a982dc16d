"""Finds what a report varied."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from . import units
from .canvas import Axes
from .report import Case, Value

Key = TypeVar("Key", bound=Hashable)


def grouped(cases: Iterable[Case], key: Callable[[Case], Key]) -> dict[Key, list[Case]]:
    groups: dict[Key, list[Case]] = {}
    for case in cases:
        groups.setdefault(key(case), []).append(case)
    return groups


def caption(case: Case, without: str = "") -> str:
    """What the case has in common with those that differ from it only in the implementation and in `without`."""
    settings = [f"{key} {units.setting(value)}" for key, value in case.settings.items()
                if key != without and f"/{key}:" in case.id]  # an id leaves out what has its default value
    return f"{case.primitive} {case.scenario}" + (f" ({', '.join(settings)})" if settings else "")


def by_implementation(cases: Iterable[Case]) -> dict[str, list[Case]]:
    return grouped(cases, lambda case: case.implementation)


@dataclass(frozen=True)
class Sweep:
    """Cases that differ only in the implementation and in one setting, in the order of that setting."""

    setting: str
    caption: str
    cases: list[Case]
    values: list[Value]

    def position(self, case: Case) -> float:
        value = case.settings[self.setting]
        return self.values.index(value) if isinstance(value, str) else value

    def label_axis(self, axes: Axes) -> None:
        ticks = sorted({self.position(case) for case in self.cases})
        if ticks[0] > 0 and ticks[-1] >= 8 * ticks[0]:
            axes.set_xscale("log")
            axes.minorticks_off()
        step = len(ticks) // 12 + 1
        text = units.count if self.setting == "rate" else units.setting
        labels = [value if isinstance(value, str) else text(value) for value in self.values]
        axes.set_xticks(ticks[::step], labels[::step])
        axes.set_xlabel("offered rate (operations/s)" if self.setting == "rate" else self.setting)
        axes.margins(x=0.06)


def find_sweeps(cases: Sequence[Case]) -> Iterator[Sweep]:
    for setting in dict.fromkeys(key for case in cases for key in case.settings):
        having = (case for case in cases if setting in case.settings)
        for title, group in grouped(having, lambda case: caption(case, setting)).items():
            group.sort(key=lambda case: (isinstance(case.settings[setting], str), case.settings[setting]))
            values = list(dict.fromkeys(case.settings[setting] for case in group))
            if len(values) > 1:
                yield Sweep(setting, title, group, values)
