"""Small reports, ours and Google Benchmark's, for tests to save."""

import json


def rows(name, time, count=9, unit="ns", **more):
    """Repetitions that vary by a few thousandths around `time`."""
    times = [time * (1 + (i - (count - 1) / 2) / 1000) for i in range(count)]
    return [
        {"name": name, "run_type": "iteration", "iterations": 10, "real_time": t, "cpu_time": t, "time_unit": unit,
         **more}
        for t in times
    ]


def gbench(benchmarks, **context):
    return {"context": context, "benchmarks": benchmarks}


def case(id, throughput=1e6, count=9, counters=None, p99=100, **more):
    repetitions = [
        {"operations": 1000, "seconds": 0.1, "throughput": throughput * (1 + (i - (count - 1) / 2) / 1000),
         "counters": counters or {}, "latency_ns": {"hit": {"p99": p99}}}
        for i in range(count)
    ]
    return {
        "id": id, "status": "passed", "threads": 2, "repetitions": repetitions, "counters": counters or {},
        "throughput": {"median": throughput, "low": throughput * 0.8, "high": throughput * 1.25},
        "latency_ns": {"hit": {"count": 100, "min": 10, "max": 200, "histogram": [[10, 50], [20, 49], [200, 1]]}},
        **more,
    }


def failed(id, message="wrong value"):
    history = [{"thread": 1, "operation": "pop()", "result": "7", "start": 1, "end": 2, "culprit": True}]
    return {"id": id, "status": "failed", "failure": {"kind": "invariant", "message": message, "history": history}}


def ours(cases, **more):
    return {"schema_version": 1, "command": "run", "complete": True, "context": {}, "cases": cases, **more}


def save(stressprim, name, report):
    (stressprim.folder / name).write_text(json.dumps(report, indent=1))
    return name


def compare(stressprim, old, new, *arguments, exit):
    files = save(stressprim, "old.json", old), save(stressprim, "new.json", new)
    return stressprim.report("compare", *files, *arguments, exit=exit)


def export(stressprim, report, format, *arguments):
    return stressprim("export", save(stressprim, "report.json", report), "--format", format, *arguments).stdout
