"""The cache lines that move between simulated cores."""

from collections.abc import Iterator, Sequence

from . import units
from .canvas import Palette, Plot, label_rows, new_figure, scale_axis
from .report import TRANSFERS, Case, Estimate
from .speed import against_setting
from .sweeps import caption, find_sweeps, grouped

NAME = "line transfers"


def unit(cases: Sequence[Case]) -> str:
    return NAME + (" for each operation" if any(f"{TRANSFERS}_per_op" in case.counters for case in cases) else "")


def transfers_of(case: Case) -> Estimate | None:
    return None if case.transfers is None else Estimate(case.transfers)


def bars(title: str, cases: Sequence[Case], palette: Palette) -> Plot:
    figure, (axes,) = new_figure(title, cases, height=1.3 + 0.35 * len(cases))
    for row, case in enumerate(cases):
        axes.barh(row, case.transfers or 0, 0.6, color=palette(case.implementation)["color"])
        note = case.status if case.transfers is None else units.count(case.transfers)
        axes.annotate(note, (1.02, row), xycoords=("axes fraction", "data"), va="center")
    label_rows(axes, [case.implementation for case in cases])
    scale_axis(axes, "x", [0, *(case.transfers or 0 for case in cases)], unit(cases), units.count)
    return Plot(NAME, title, figure)


def transfer_plots(cases: Sequence[Case], palette: Palette) -> Iterator[Plot]:
    swept: set[str] = set()
    for sweep in find_sweeps(cases):
        if any(case.is_simulated for case in sweep.cases):
            swept.update(case.id for case in sweep.cases)
            yield against_setting(sweep, palette, NAME, transfers_of, unit(sweep.cases), units.count)
    for title, group in grouped((case for case in cases if case.id not in swept), caption).items():
        if any(case.is_simulated for case in group):
            yield bars(f"{title}: {NAME}", group, palette)
