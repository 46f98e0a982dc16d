"""What went wrong: each failure's history, and the cases that no other plot shows."""

import textwrap
from collections.abc import Iterator, Sequence

from .canvas import BLUE, GREEN, GREY, ORANGE, VERMILION, Plot, label_rows, new_figure, shorten
from .report import Case

MOST_EVENTS = 60
ROWS_PER_LIST = 40
STATUS_COLOURS = {"passed": GREEN, "failed": VERMILION, "error": VERMILION, "inconclusive": ORANGE}


def timeline(case: Case) -> Plot:
    """A column for each thread, with time running down, as the terminal shows it."""
    events = sorted(case.history, key=lambda event: event.start)[-MOST_EVENTS:]
    moments = sorted({event.start for event in events} | {event.end for event in events if event.end is not None})
    order = {moment: place for place, moment in enumerate(moments)}
    threads = sorted({event.thread for event in events})
    omitted = f" (the last {len(events)} of {len(case.history)} operations)" if len(case.history) > len(events) else ""
    title = f"{case.id}: failing history{omitted}"
    figure, (axes,) = new_figure(title, [case], height=1.6 + 0.3 * len(moments), width=max(7, 1 + 2.6 * len(threads)))
    open_until: dict[int, list[float]] = {thread: [] for thread in threads}
    for event in events:
        start, end = order[event.start], len(moments) + 0.5 if event.end is None else order[event.end]
        enclosing = open_until[event.thread] = [until for until in open_until[event.thread] if until > start]
        left = threads.index(event.thread) - 0.46 + 0.05 * len(enclosing)
        colour = VERMILION if event.culprit else ORANGE if event.end is None else BLUE
        axes.bar(left, max(end - start, 0.8), 0.92 - 0.08 * len(enclosing), start, align="edge", color=f"{colour}30",
                 edgecolor=colour, hatch="//" if event.end is None else "")
        text = event.text + (" (unfinished)" if event.end is None else "")
        axes.text(left + 0.02, start + 0.1, textwrap.fill(text, 38, max_lines=2), va="top", fontsize=7.5,
                  fontweight="bold" if event.culprit else "normal")
        enclosing.append(end)
    axes.set_xticks(range(len(threads)), [f"thread {thread}" if thread >= 0 else "alone" for thread in threads])
    axes.xaxis.tick_top()
    axes.set(xlim=(-0.5, len(threads) - 0.5), ylim=(len(moments) + 0.5, -0.3), yticks=[], ylabel="← order of events")
    axes.grid(False)
    return Plot("timeline", title, figure)


def timeline_plots(cases: Sequence[Case]) -> Iterator[Plot]:
    return (timeline(case) for case in cases if case.history)


def outcome_plots(cases: Sequence[Case]) -> Iterator[Plot]:
    for start in range(0, len(cases), ROWS_PER_LIST):
        rows = cases[start:start + ROWS_PER_LIST]
        title = "Cases with no speed: outcomes"
        figure, (axes,) = new_figure(title, height=0.7 + 0.25 * len(rows), width=11)
        for row, case in enumerate(rows):
            text = f"{case.status}: {case.problem}" if case.problem else case.status
            axes.text(0.01, row, shorten(text, 90), va="center", color=STATUS_COLOURS.get(case.status, GREY))
        label_rows(axes, [case.id for case in rows])
        axes.set_xticks([])
        axes.spines["bottom"].set_visible(False)
        axes.grid(False)
        yield Plot("outcomes", title, figure)
