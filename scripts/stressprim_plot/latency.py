"""Latency by percentile, and against the offered rate."""

import math
from collections.abc import Iterator, Sequence

from matplotlib.lines import Line2D

from . import units
from .canvas import GREY, Palette, Plot, add_legend, cross_out, new_figure, scale_axis
from .report import Case, Latency
from .sweeps import Sweep, by_implementation, caption, find_sweeps, grouped

LINES = {"p50": ("p50", ":"), "p99": ("p99", "--"), "p999": ("p99.9", "-")}


def kinds_of(cases: Sequence[Case]) -> list[str]:
    return sorted({kind for case in cases for kind in case.latency})


def tail_curve(latency: Latency) -> tuple[list[float], list[float]]:
    """Steps of the latency over the number of nines, as far as the samples reach."""
    total = above = sum(count for _, count in latency.histogram)
    nines, values = [], []
    for value, count in latency.histogram:
        nines.append(math.log10(total / above))
        values.append(max(value, 1))
        above -= count
    return [*nines, math.log10(total)], [*values, values[-1]]


def percentile_label(nines: int) -> str:
    return f"{100 - 100 / 10 ** nines:.{max(nines - 2, 0)}f}"


def by_percentile(title: str, cases: Sequence[Case], palette: Palette) -> Plot:
    kinds = kinds_of(cases)
    figure, panels = new_figure(title, cases, len(kinds), shows=["latency"])
    handles = {}
    drawn: list[float] = []
    for kind, axes in zip(kinds, panels):
        reach = 1.0
        for case in cases:
            if kind in case.latency and case.latency[kind].histogram:
                nines, values = tail_curve(case.latency[kind])
                handles[case.implementation + case.doubt("latency")], = axes.step(
                    nines, values, where="post", markevery=[-1], linestyle=":" if case.doubt("latency") else "-",
                    **palette(case.implementation))
                drawn += values
                reach = max(reach, nines[-1])
        ticks = range(0, int(reach) + 1, 2 if reach > 5 and len(kinds) > 1 else 1)
        axes.set_xticks(ticks, map(percentile_label, ticks))
        axes.set(title=kind, xlabel="percentile (%)")
    scale_axis(panels[0], "y", drawn, "latency", units.time)
    add_legend(panels[-1], handles)
    return Plot("latency", title, figure)


def against_rate(sweep: Sweep, palette: Palette) -> Plot:
    title = f"{sweep.caption}: latency against offered rate"
    kinds = kinds_of(sweep.cases)
    figure, panels = new_figure(title, sweep.cases, len(kinds), shows=["latency"])
    handles = {}
    drawn: list[float] = []
    for kind, axes in zip(kinds, panels):
        for implementation, cases in by_implementation(case for case in sweep.cases if kind in case.latency).items():
            rates = [sweep.position(case) for case in cases]
            for key, (_, dashes) in LINES.items():
                values = [max(case.latency[kind].percentiles.get(key, 0), 1) for case in cases]
                drawn += values
                handles[implementation], = axes.plot(rates, values, linestyle=dashes, **palette(implementation))
                axes.plot(rates, values, linestyle="none", markerfacecolor="white", **palette(implementation),
                          markevery=[not case.sustained for case in cases])
                cross_out(axes, [(rate, value) for rate, value, case in zip(rates, values, cases)
                                 if "latency" in case.unreliable], handles)
        sweep.label_axis(axes)
        axes.set_title(kind)
    handles.update({label: Line2D([], [], color=GREY, linestyle=dashes) for label, dashes in LINES.values()})
    handles["not sustained"] = Line2D([], [], color=GREY, linestyle="none", marker="o", markerfacecolor="white")
    scale_axis(panels[0], "y", drawn, "latency", units.time)
    add_legend(panels[-1], handles)
    return Plot("latency by rate", title, figure)


def latency_plots(cases: Sequence[Case], palette: Palette) -> Iterator[Plot]:
    for sweep in find_sweeps(cases):
        if sweep.setting == "rate" and kinds_of(sweep.cases):
            yield against_rate(sweep, palette)
    for title, group in grouped(cases, caption).items():
        if kinds_of(group):
            yield by_percentile(f"{title}: latency by percentile", group, palette)
