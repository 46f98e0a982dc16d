"""Which plots a report gives, and what they say."""

import json
import os
import shutil
import subprocess
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

ODD_NAME = "_<b>$x^2$ & 名前</b><script>document.title='broken'</script>"


@pytest.fixture(autouse=True)
def only_once(unsanitized):
    """The plots run no C++."""


def case(implementation="core", threads=2, capacity=10, speed=1e6, **more):
    latency = {"count": 1000, "p50": 10, "p99": 90, "p999": 900, "histogram": [[10, 900], [90, 99], [900, 1]]}
    return {"id": f"cache/hit/{implementation}/threads:{threads}/capacity:{capacity}/rate:{more.get('rate')}",
            "primitive": "cache", "scenario": "hit", "implementation": implementation, "threads": threads,
            "params": {"capacity": capacity},
            "status": "passed", "throughput": {"median": speed, "low": speed * 0.9, "high": speed * 1.1},
            "latency_ns": {"hit": latency}, "counters": {"hit_ratio": 0.5}, **more}


def failed(implementation, **failure):
    return {**case(implementation), "status": "failed", "throughput": None, "latency_ns": {}, "counters": {},
            "failure": {"kind": "crash", "message": "it broke", **failure}}


def report(cases, command="run", date="2026-01-01"):
    return {"schema_version": 1, "command": command, "complete": True, "cases": cases,
            "context": {"cpu": "Some CPU", "date": date, "commit": date[5:]}}


@pytest.fixture
def plot(source, tmp_path):
    def run(*reports, output="plots", exit=0):
        names = [f"{place}.json" for place in range(len(reports))]
        for name, content in zip(names, reports):
            (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        done = subprocess.run([source / "scripts/plot.py", *names, "-o", output, "--format", "svg"], cwd=tmp_path,
                              capture_output=True, text=True)
        assert done.returncode == exit, done.stderr
        return done.stderr if exit else {path.stem: path.read_text() for path in tmp_path.glob("plots/*.svg")}
    return run


def texts(svg):
    return [node.text for node in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def only(plots, start):
    svg, = (svg for name, svg in plots.items() if name.startswith(start))
    return svg


def test_a_real_report_gives_png_files(stressprim, source):
    stressprim("run", "cache", "hit", "--threads", "1,2", "--duration", "1ms", "--repetitions", "6", "-o", "r.json")
    subprocess.run([source / "scripts/plot.py", "r.json", "-o", "new/plots"], cwd=stressprim.folder, check=True)
    files = sorted((stressprim.folder / "new/plots").iterdir())
    assert [file.name.split("-")[0] for file in files] == ["latency", "latency", "throughput"]
    assert all(file.read_bytes().startswith(b"\x89PNG") for file in files)


def test_a_sweep_keeps_large_ratios_odd_names_and_failures(plot):
    cases = [case(name, capacity=capacity, speed=speed) for capacity in (10, 1000)
             for name, speed in (("core", 5e8), ("$x^2$ <名前>", 1e6))]
    plots = plot(report([*cases, failed("broken")]))
    shown = texts(only(plots, "throughput"))
    assert "operations/s, with 95% interval, log scale" in shown
    assert {"capacity", "core", "$x^2$ <名前>"} <= set(shown)
    assert any("broken" in text and "it broke" in text for text in shown)
    assert "hit ratio (%)" in texts(only(plots, "hit-ratio"))
    assert all("#0072b2" in svg for name, svg in plots.items() if not name.startswith("outcomes"))


def test_rates_give_latency_against_rate(plot):
    plots = plot(report([case(rate={"offered": rate, "sustained": rate < 1e6}) for rate in (1e3, 1e6)]))
    assert {"offered rate (operations/s)", "p99.9", "not sustained"} <= set(texts(only(plots, "latency-by-rate")))


def test_a_comparison_gives_a_forest_with_every_case(plot):
    slower = case(verdict="regressed", time_change={"estimate": 0.25, "low": 0.2, "high": 0.3})
    shown = texts(only(plot(report([slower, case("gone", verdict="missing")], "gate")), "changes"))
    assert {"+25.0% regressed", "missing"} <= set(shown)


def test_several_reports_give_a_trend_in_order_of_date(plot):
    shown = texts(only(plot(report([case()], date="2026-03-01"), report([case()], date="2026-02-01")), "trend"))
    assert shown.index("02-01") < shown.index("03-01")


def test_a_trend_names_a_case_that_never_ran_once_and_claims_no_interval(plot):
    cases = [case(throughput={"median": 1e6}), failed("broken")]
    shown = texts(only(plot(report(cases), report(cases, date="2026-02-01")), "trend"))
    assert "operations/s" in shown and sum("broken" in text for text in shown) == 1


def test_unreliable_figures_are_marked_in_every_plot_and_on_the_page(plot, tmp_path):
    doubts = dict.fromkeys(["throughput", "ratio", "latency"], "the host was busy")
    swept = [case(rate={"offered": rate, "sustained": True}, unreliable=doubts) for rate in (1e3, 1e6)]
    alone = {**case(ratio={"median": 2}, unreliable=doubts), "id": "cache/churn/core", "scenario": "churn"}
    gated = {**case("gated", unreliable=doubts, verdict="inconclusive", time_change={"estimate": 0.5}),
             "status": "inconclusive"}
    for reports in [report([*swept, alone])], [report([gated], "gate")], [report([alone]), report([alone])]:
        plots = plot(*reports)
    assert {name.split("-")[0] for name in plots} == {"throughput", "latency", "changes", "trend"}
    for name, svg in plots.items():
        assert "the host was busy" in " ".join(texts(svg)), name
    assert "unreliable" in texts(only(plots, "latency-by-rate")) and "unreliable" in texts(only(plots, "trend"))

    plot(report([alone]), output="page.html")
    page = (tmp_path / "page.html").read_text()
    assert page.count("(unreliable)") == 3 and "the host was busy" in page


def test_simulated_cases_give_transfers_against_threads_and_no_speed(plot):
    def simulated(name, threads, transfers):
        return {**case(name, threads), "throughput": None, "latency_ns": {},
                "counters": {"line_transfers": 100 * transfers, "line_transfers_per_op": transfers}}
    plots = plot(report([simulated(name, threads, each * threads) for name, each in (("core", 0), ("reference", 0.5))
                         for threads in (2, 8, 64)], "contention"))
    [shown] = map(texts, plots.values())
    assert {"line transfers for each operation", "threads", "core", "reference", "64"} <= set(shown)


def test_a_failure_gives_a_timeline(plot):
    history = [{"thread": 0, "operation": "push(1)", "start": 1, "end": 2},
               {"thread": 1, "operation": "pop()", "result": "empty", "start": 3, "end": 4, "culprit": True},
               {"thread": 0, "operation": "push(2)", "start": 5, "end": 0, "pending": True}]
    shown = texts(only(plot(report([failed("mine", history=history)], "stress")), "timeline"))
    assert {"thread 0", "thread 1", "pop() → empty", "push(2) (unfinished)"} <= set(shown)


@pytest.mark.parametrize("content, message", [
    ('{"schema_version": 1,\n', "line 2"), ({"benchmarks": []}, "not a stressprim report"),
    ({**report([]), "schema_version": 2}, "schema_version is 2"), (report([{"id": "x"}]), "'status' is missing"),
    (report([case(speed=float("nan"))]), "damaged"), (report([]), "no cases"), ("[" * 100000, "damaged"),
], ids=range(7))
def test_a_wrong_file_gets_one_line(plot, content, message):
    line, = plot(content, exit=2).splitlines()
    assert "0.json" in line and message in line


def test_the_page_in_a_browser(plot, tmp_path):
    browser = shutil.which("chromium") or pytest.skip("chromium is not installed")
    plot(report([case(warnings=["too noisy"]), case(ODD_NAME), failed("broken", output="<i>printed</i>", stacks=[
        {"title": "main fails", "frames": [{"function": "Queue<int>::pop", "file": "q.hpp", "line": 7}]}])]),
        output="page.html")
    page = tmp_path / "page.html"
    assert "http" not in page.read_text().split("<h2>Plots")[0]
    probe = """<script>onload = () => document.body.textContent = JSON.stringify({title: document.title,
        text: encodeURIComponent(document.body.innerText), drawn: [...document.images].map(i => i.naturalWidth > 0),
        scripts: document.scripts.length, fetched: performance.getEntriesByType('resource').length})</script>"""
    page.write_text(page.read_text().replace("</body>", f"{probe}</body>"))
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
             "--disable-component-update", "--disable-sync", f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    dom = subprocess.run([browser, *flags, page.as_uri()], capture_output=True, text=True, timeout=120).stdout
    seen = json.loads(dom.split("<body>")[1].split("</body>")[0])
    assert (seen["title"], seen["scripts"], seen["fetched"]) == ("stressprim: 0.json", 1, 0)
    assert seen["drawn"] == [True] * 3
    for words in (ODD_NAME, "too noisy", "Some CPU", "it broke", "2 passed, 1 failed", "<i>printed</i>",
                  "Queue<int>::pop  q.hpp:7"):
        assert words in unquote(seen["text"])
