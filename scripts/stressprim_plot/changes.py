"""How speed changed: between the two sides of a comparison, and over a series of reports."""

import math
from collections.abc import Iterator, Sequence

from matplotlib import ticker

from . import units
from .canvas import (BLUE, GREEN, GREY, ORANGE, VERMILION, Axes, Palette, Plot, add_legend, cross_out, error_bars,
                     estimate_axis, label_rows, new_figure, shorten)
from .report import Case, Estimate, Report
from .speed import THROUGHPUT
from .sweeps import caption, grouped

ROWS_PER_FOREST = 60
VERDICT_COLOURS = {"regressed": VERMILION, "missing": VERMILION, "inconclusive": ORANGE, "improved": GREEN,
                   "unchanged": BLUE}


def log_ratio(change: float) -> float:
    """Twice as slow and twice as fast lie equally far from no change."""
    return math.log10(max(1 + change, 1e-9))


def label_changes(axes: Axes) -> None:
    """Round percentages for small changes, and round factors for large ones."""
    left, right = axes.get_xlim()
    if right - left < 0.8:
        changes = ticker.MaxNLocator(7).tick_values(10 ** left - 1, 10 ** right - 1)
        labels = {log_ratio(change): f"{100 * change:+.3g}%" if abs(change) > 1e-9 else "0" for change in changes}
    else:
        steps = (1, 2, 5) if right - left < 3 else (1,)
        factors = [step * 10.0 ** power for power in range(math.floor(left), math.ceil(right)) for step in steps]
        labels = {math.log10(factor): f"{factor:g}×" for factor in factors}
    shown = [position for position in labels if left <= position <= right]
    axes.set_xticks(shown, [labels[position] for position in shown])


def forest(title: str, cases: Sequence[Case]) -> Plot:
    figure, (axes,) = new_figure(title, (case for case in cases if "throughput" in case.unreliable), width=10,
                                 height=1.4 + 0.26 * len(cases), shows=["throughput"])
    for row, case in enumerate(cases):
        colour = VERMILION if case.status in ("failed", "error") else VERDICT_COLOURS.get(case.verdict, GREY)
        note = case.verdict if case.status in ("passed", case.verdict) else f"{case.verdict} {case.status}"
        if case.threshold is not None:
            axes.barh(row, 2 * log_ratio(case.threshold), 1, -log_ratio(case.threshold), color=GREY, alpha=0.12)
        if change := case.change:
            low, high = (None if bound is None else log_ratio(bound) for bound in (change.low, change.high))
            point = Estimate(log_ratio(change.value), low, high)
            axes.errorbar([point.value], [row], xerr=error_bars([point]), color=colour, marker="o")
            note = f"{change.value:+.1%} {note}{case.doubt('throughput')}"
        axes.annotate(note, (1.02, row), xycoords=("axes fraction", "data"), va="center", color=colour)
    axes.use_sticky_edges = False
    axes.axvline(0, color=GREY, linewidth=0.8)
    label_changes(axes)
    is_simulated = any(case.is_simulated for case in cases)
    measure, worse = ("line transfers", "more") if is_simulated else ("time per operation", "slower")
    axes.set_xlabel(f"{measure}, new against old\n(right is {worse}; the band is the threshold)")
    label_rows(axes, [case.id for case in cases])
    return Plot("changes", title, figure)


def badness(case: Case) -> float:
    if case.change:
        return case.change.value
    return math.inf if case.verdict in ("missing", "inconclusive") else -math.inf


def forest_plots(report: Report) -> Iterator[Plot]:
    cases = sorted(report.cases, key=badness, reverse=True)
    for start in range(0, len(cases), ROWS_PER_FOREST):
        rows = cases[start:start + ROWS_PER_FOREST]
        part = f", cases {start + 1} to {start + len(rows)}" if len(cases) > ROWS_PER_FOREST else ""
        yield forest(f"{report.command}: changes, worst first{part}", rows)


def trend(title: str, reports: Sequence[Report], series: dict[str, dict[int, Case]], palette: Palette) -> Plot:
    figure, (axes,) = new_figure(title, (case for cases in series.values() for case in cases.values()), height=4.2,
                                 shows=["throughput"])
    handles = {}
    drawn: list[Estimate] = []
    for implementation, cases in series.items():
        found = {place: case.throughput for place, case in cases.items() if case.throughput}
        if not found:
            continue
        drawn += found.values()
        points = [found.get(place, Estimate(math.nan)) for place in range(len(reports))]  # a gap breaks the line
        handles[implementation] = axes.errorbar(range(len(reports)), [it.value for it in points],
                                                yerr=error_bars(points), **palette(implementation))
    cross_out(axes, [(place, case.throughput.value) for cases in series.values() for place, case in cases.items()
                     if case.throughput and "throughput" in case.unreliable], handles)
    commits = [report.context.get("commit", "")[:8] for report in reports]
    labels = commits if len(set(commits)) == len(commits) else [shorten(report.name, 24) for report in reports]
    step = len(reports) // 20 + 1
    axes.set_xticks(range(0, len(reports), step), labels[::step], rotation=40, ha="right")
    axes.set_xlabel("report, oldest first")
    estimate_axis(axes, "y", drawn, THROUGHPUT, units.count)
    add_legend(axes, handles)
    return Plot("trend", title, figure)


def trend_plots(reports: Sequence[Report], palette: Palette) -> Iterator[Plot]:
    trends: dict[str, dict[str, dict[int, Case]]] = {}
    for place, report in enumerate(reports):
        for title, cases in grouped(report.cases, caption).items():
            for case in cases:
                trends.setdefault(title, {}).setdefault(case.implementation, {})[place] = case
    for title, series in trends.items():
        if any(sum(1 for case in cases.values() if case.throughput) > 1 for cases in series.values()):
            yield trend(f"{title}: trend", reports, series, palette)
