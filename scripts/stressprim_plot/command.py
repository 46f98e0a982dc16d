"""The command line: picks the plots that the reports support, and writes them."""

import argparse
import io
import re
import sys
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from .canvas import Palette, Plot, set_style
from .changes import forest_plots, trend_plots
from .failures import outcome_plots, timeline_plots
from .latency import latency_plots
from .page import render_page
from .report import Case, Report, ReportError, load_report, plain
from .speed import ratio_plots, throughput_plots
from .transfers import transfer_plots

EXAMPLES = """Several reports also give a trend, in the order of their dates. Each case is drawn as it last appears.

examples:
  %(prog)s report.json -o plots
  %(prog)s gate.json -o page.html
  %(prog)s nightly/*.json -o trend --format svg"""


def latest_cases(reports: Sequence[Report]) -> list[Case]:
    return list({case.id: case for report in reports for case in report.cases}.values())


def choose_plots(reports: Sequence[Report]) -> Iterator[Plot]:
    palette = Palette([case for report in reports for case in report.cases])
    comparisons = [report for report in reports if any(case.verdict for case in report.cases)]
    runs = [report for report in reports if not any(case.verdict for case in report.cases)]
    for report in comparisons:
        yield from forest_plots(report)
        yield from timeline_plots(report.cases)
    simulations = [report for report in runs if report.command == "contention"]
    runs = [report for report in runs if report.command != "contention"]
    cases, simulated = latest_cases(runs), latest_cases(simulations)
    yield from outcome_plots([case for case in cases + simulated if not case.throughput and not case.is_simulated])
    yield from timeline_plots(cases)
    yield from transfer_plots(simulated, palette)
    yield from trend_plots(runs, palette)
    yield from throughput_plots(cases, palette)
    yield from ratio_plots(cases or simulated, palette)
    yield from latency_plots(cases, palette)


def picture(plot: Plot, image_format: str) -> bytes:
    file = io.BytesIO()
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        plot.figure.savefig(file, format=image_format)
    if image_format == "png" and any("missing from" in str(warning.message) for warning in raised):
        print(f"warning: no installed font has every letter of '{plot.title}'; try --format svg", file=sys.stderr)
    return file.getvalue()


def write_folder(folder: Path, plots: Iterator[Plot], image_format: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    names: Counter[str] = Counter()
    for plot in plots:
        name = re.sub(r"[^a-z0-9]+", "-", f"{plot.kind} {plot.title.rsplit(': ', 1)[0]}".lower())[:120].strip("-")
        names[name] += 1
        path = folder / f"{name}{f'_{names[name]}' if names[name] > 1 else ''}.{image_format}"
        path.write_bytes(picture(plot, image_format))
        print(path)


def write_page(path: Path, reports: Sequence[Report], plots: Iterator[Plot]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(render_page(reports, ((plot.title, picture(plot, "svg")) for plot in plots)), encoding="utf-8")
    print(path)


def main() -> int:
    parser = argparse.ArgumentParser(description="Draws stressprim reports.", epilog=EXAMPLES,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reports", metavar="REPORT", type=Path, nargs="+")
    parser.add_argument("-o", "--output", metavar="DIR|PAGE.html", type=Path, required=True,
                        help="a folder for pictures, or one self-contained page")
    parser.add_argument("--format", choices=["png", "svg"], default="png", help="of the pictures in a folder [png]")
    arguments = parser.parse_args()
    try:
        reports = sorted(map(load_report, arguments.reports), key=lambda report: report.context.get("date", ""))
        if not any(report.cases for report in reports):
            raise ReportError(f"{arguments.reports[0]}: it has no cases to draw")
        set_style()
        if arguments.output.suffix.lower() in (".html", ".htm"):
            write_page(arguments.output, reports, choose_plots(reports))
        else:
            write_folder(arguments.output, choose_plots(reports), arguments.format)
    except ReportError as error:
        print(f"{parser.prog}: {plain(error)}", file=sys.stderr)
        return 2
    except OSError as error:
        print(f"{parser.prog}: {plain(arguments.output)} could not be written: {error.strerror}", file=sys.stderr)
        return 5
    return 0
