"""One self-contained HTML page: no script, and nothing to fetch."""

import base64
from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape

from . import units
from .report import Case, Estimate, Failure, Report

MOST_HOT_LINES = 3
STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem; color: #1a1a1a;
       background: #fff; }
.table { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { text-align: left; vertical-align: top; padding: .2rem 1rem .2rem 0; border-bottom: 1px solid #ddd; }
td, li { overflow-wrap: break-word; }
tr.bad { color: #a33c00; font-weight: 600; }
small { display: block; color: #555; }
pre { overflow-x: auto; background: #f5f5f5; padding: .5rem; margin: .2rem 0 .8rem; }
.plumbing { color: #666; }
img { max-width: 100%; margin: .5rem 0; }
"""


def table(heading: Sequence[str], rows: Sequence[Sequence[str]], bad: Sequence[bool] = ()) -> str:
    """Columns that are empty throughout are left out."""
    shown = [column for column in range(len(heading)) if any(row[column] for row in rows)]
    lines = ["<tr>" + "".join(f"<th>{escape(heading[column])}</th>" for column in shown) + "</tr>"]
    for place, row in enumerate(rows):
        opening = '<tr class="bad">' if bad and bad[place] else "<tr>"
        lines.append(opening + "".join(f"<td>{escape(row[column])}</td>" for column in shown) + "</tr>")
    return '<div class="table"><table>' + "\n".join(lines) + "</table></div>"


def is_bad(case: Case) -> bool:
    return case.status in ("failed", "error") or case.verdict in ("regressed", "missing")


def speed_cell(speed: Estimate) -> str:
    if speed.low is None or speed.high is None:
        return f"{units.count(speed.value)}/s"
    return f"{units.count(speed.value)}/s ({units.count(speed.low)} to {units.count(speed.high)})"


def case_row(case: Case) -> list[str]:
    tails = [f"{kind} {units.time(it.percentiles['p99'])}"
             for kind, it in case.latency.items() if "p99" in it.percentiles]
    return [case.id, case.status, case.verdict, f"{case.change.value:+.1%}" if case.change else "",
            "" if case.transfers is None else units.count(case.transfers),
            speed_cell(case.throughput) + case.doubt("throughput") if case.throughput else "",
            f"{case.ratio.value:.3g}× {case.baseline}".strip() + case.doubt("ratio") if case.ratio else "",
            ", ".join(tails) + case.doubt("latency") if tails else "",
            case.problem or "; ".join(dict.fromkeys(case.unreliable.values()))]


def summary(report: Report) -> str:
    counts = Counter(case.verdict or case.status for case in report.cases)
    tally = ", ".join(f"{count} {outcome}" for outcome, count in counts.items()) or "no cases"
    cases = sorted(report.cases, key=lambda case: not is_bad(case))
    heading = ["case", "status", "verdict", "change", "line transfers", "throughput (95%)", "vs reference", "p99",
               "cause"]
    return (f"<h2>{escape(report.name)}</h2><p>{escape(report.command)}: {escape(tally)}."
            + ("" if report.complete else " <strong>This report is incomplete.</strong>") + "</p>"
            + table(heading, [case_row(case) for case in cases], [is_bad(case) for case in cases]))


def listing(title: str, lines: Sequence[str]) -> str:
    """`lines` are HTML already."""
    return f"{escape(title)}:<pre>" + "\n".join(lines) + "</pre>" if lines else ""


def failure_section(case: Case, failure: Failure) -> str:
    parts = [f"<h4>{escape(failure.headline)}<small>{escape(case.id)}</small></h4>",
             *(f"<p>{escape(note)}</p>" for note in failure.notes)]
    for stack in failure.stacks:
        parts.append(listing(stack.title, [f'<span class="plumbing">{escape(text)}</span>' if plumbing else escape(text)
                                           for text, plumbing in stack.frames]))
    for title, lines in (("Key steps", failure.key_steps), ("Output", failure.output),
                         ("To repeat it", [failure.rerun] if failure.rerun else [])):
        parts.append(listing(title, [escape(line) for line in lines]))
    return "".join(parts)


def failures(report: Report) -> str:
    sections = "\n".join(failure_section(case, failure) for case in report.cases for failure in case.failures)
    return f"<h3>Failures</h3>{sections}" if sections else ""


def hot_lines(report: Report) -> str:
    sections = "\n".join(
        f"<h4>{escape(case.id)}</h4>" + "".join(
            listing(line.headline, [escape(text) for text in (*line.places, line.remedy) if text])
            for line in case.hot_lines[:MOST_HOT_LINES])
        for case in report.cases if case.hot_lines)
    return f"<h3>Hottest cache lines</h3>{sections}" if sections else ""


def warnings(report: Report) -> str:
    """Each once, with the cases that it is about."""
    about: dict[str, list[str]] = {warning: [] for warning in report.warnings}
    for case in report.cases:
        for warning in case.warnings:
            about.setdefault(warning, []).append(case.id)
    items = "".join(f"<li>{escape(warning)}<small>{escape(', '.join(ids))}</small></li>"
                    for warning, ids in about.items())
    return f"<h3>Warnings</h3><ul>{items}</ul>" if items else ""


def machine(report: Report) -> str:
    keys = dict.fromkeys(key for context in report.contexts.values() for key in context)
    rows = [[key.replace("_", " "), *(context.get(key, "") for context in report.contexts.values())] for key in keys]
    return "<h3>Machine and build</h3>" + table(["", *report.contexts], rows)


def render_page(reports: Sequence[Report], pictures: Iterable[tuple[str, bytes]]) -> str:
    """`pictures` are titles with SVG files."""
    images = (f'<img alt="{escape(title)}" src="data:image/svg+xml;base64,{base64.b64encode(svg).decode()}">'
              for title, svg in pictures)
    return "\n".join([
        '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>stressprim: {escape(reports[-1].name)}</title><style>{STYLE}</style></head><body><h1>stressprim</h1>",
        *(summary(report) + failures(report) + hot_lines(report) + warnings(report) + machine(report)
          for report in reports),
        "<h2>Plots</h2>", *images, "</body></html>\n"])
