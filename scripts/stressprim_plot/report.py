"""The parts of a report that are drawn, checked as they are read."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SCHEMA_VERSION = 1
LARGEST_REPORT = 512 << 20
TRANSFERS = "line_transfers"

Value = float | str


class ReportError(Exception):
    """A file is not a report that can be drawn."""


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Latency:
    percentiles: dict[str, float]
    histogram: list[tuple[float, float]]  # value and count, rising


@dataclass(frozen=True)
class Event:
    thread: int
    text: str
    start: float
    end: float | None  # None if it never returned
    culprit: bool


@dataclass(frozen=True)
class Stack:
    title: str
    frames: list[tuple[str, bool]]  # the text, and whether it is plumbing


@dataclass(frozen=True)
class Failure:
    headline: str
    notes: list[str]
    stacks: list[Stack]
    key_steps: list[str]
    output: list[str]
    rerun: str


@dataclass(frozen=True)
class HotLine:
    headline: str
    places: list[str]
    remedy: str


@dataclass(frozen=True)
class Case:
    id: str
    primitive: str
    scenario: str
    implementation: str
    settings: dict[str, Value]  # threads, parameters, rate and input: all that a sweep can vary
    status: str
    problem: str  # why it failed or was skipped
    throughput: Estimate | None
    ratio: Estimate | None
    baseline: str  # what the ratio is against, if not the reference
    unreliable: dict[str, str]  # by figure (throughput, ratio or latency), its cause
    sustained: bool
    latency: dict[str, Latency]
    counters: dict[str, float]
    warnings: list[str]
    verdict: str
    change: Estimate | None  # in the time of an operation or, if that was not measured, in line transfers
    is_simulated: bool
    threshold: float | None
    history: list[Event]
    failures: list[Failure]  # the first, then the further ones
    hot_lines: list[HotLine]

    @property
    def transfers(self) -> float | None:
        """For each operation, where operations are known."""
        return self.counters.get(f"{TRANSFERS}_per_op", self.counters.get(TRANSFERS))

    def doubt(self, figure: str) -> str:
        """What follows that figure wherever it is written."""
        return " (unreliable)" if figure in self.unreliable else ""


@dataclass(frozen=True)
class Report:
    name: str
    command: str
    complete: bool
    contexts: dict[str, dict[str, str]]  # by a label: the machine, the base, or each merged shard
    warnings: list[str]
    cases: list[Case]

    @property
    def context(self) -> dict[str, str]:
        return next(iter(self.contexts.values()))


def plain(value: object) -> str:
    """Any value as one line of text, with control characters spelled out."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in str(value))


def number(value: Any) -> float:
    if not math.isfinite(value):
        raise ValueError(f"{value} is not a finite number")
    return float(value)


def read_estimate(fields: dict[str, Any] | None, key: str) -> Estimate | None:
    if not fields:
        return None
    bounds = [number(fields[bound]) for bound in ("low", "high")] if "low" in fields else []
    return Estimate(number(fields[key]), *bounds)


def read_latency(fields: dict[str, Any]) -> Latency:
    return Latency({key: number(fields[key]) for key in ("p50", "p99", "p999") if key in fields},
                   [(number(value), number(count)) for value, count in fields.get("histogram", []) if count > 0])


def read_event(fields: dict[str, Any]) -> Event:
    text = plain(fields["operation"]) + (f" → {plain(fields['result'])}" if fields.get("result") else "")
    end = None if fields.get("pending") else number(fields["end"])
    return Event(int(fields["thread"]), text, number(fields["start"]), end, bool(fields.get("culprit")))


def read_frame(fields: dict[str, Any]) -> tuple[str, bool]:
    place = f"{fields.get('file', '')}:{fields['line']}" if fields.get("line") else fields.get("module", "")
    return plain(f"{fields.get('function') or '?'}  {place}"), bool(fields.get("plumbing"))


def read_step(fields: dict[str, Any]) -> str:
    who = "main" if fields["thread"] < 0 else f"thread {fields['thread']}"
    place = f" at {fields.get('file', '')}:{fields['line']}" if fields.get("line") else ""
    return plain(f"{who}: {fields['what']}{place}")


def read_failure(fields: dict[str, Any]) -> Failure:
    return Failure(
        headline=plain(f"{fields.get('kind', 'failure')}: {fields.get('message', '')}"),
        notes=[plain(note) for note in fields.get("notes", [])],
        stacks=[Stack(plain(stack["title"]), [read_frame(frame) for frame in stack.get("frames", [])])
                for stack in fields.get("stacks", [])],
        key_steps=[read_step(step) for step in fields.get("steps", []) if step.get("key")],
        output=[plain(line.expandtabs()) for line in fields.get("output", "").splitlines()],
        rerun=plain(fields.get("rerun", "")),
    )


def read_hot_line(fields: dict[str, Any]) -> HotLine:
    places = [f"{place['access']} {place.get('field') or 'offset ' + str(place.get('offset', 0))}  "
              + read_frame(place)[0]
              for place in fields.get("places", [])]
    return HotLine(plain(f"{number(fields['share']):.0%} {fields['kind']}: {fields.get('object', '')}"),
                   list(map(plain, places)), plain(fields.get("remedy", "")))


def read_settings(fields: dict[str, Any]) -> dict[str, Value]:
    settings = {"threads": fields.get("threads", 0), **fields.get("params", {})}
    if "rate" in fields:
        settings["rate"] = fields["rate"]["offered"]
    if "input" in fields:
        settings["input"] = f"{Path(fields['input']['name']).name} {fields['input']['digest'][:6]}"
    return {plain(key): plain(value) if isinstance(value, str) else number(value) for key, value in settings.items()}


def read_case(fields: dict[str, Any]) -> Case:
    failure = fields.get("failure", {})
    findings = fields.get("findings", [])
    timed = [finding for finding in findings if finding["metric"] == "throughput"]
    simulated = [] if timed else [it for it in findings if it["metric"].startswith(f"counters.{TRANSFERS}")]
    return Case(
        id=plain(fields["id"]),
        primitive=plain(fields.get("primitive", "")),
        scenario=plain(fields.get("scenario", "")),
        implementation=plain(fields.get("implementation") or fields["id"]),
        settings=read_settings(fields),
        status=plain(fields["status"]),
        problem=plain(failure.get("message") or fields.get("reason", "")),
        throughput=read_estimate(fields.get("throughput"), "median"),
        ratio=read_estimate(fields.get("ratio"), "median"),
        baseline=plain(fields.get("baseline", "")),
        unreliable={plain(figure): plain(cause) for figure, cause in fields.get("unreliable", {}).items()},
        sustained=bool(fields.get("rate", {}).get("sustained", True)),
        latency={plain(kind): read_latency(it) for kind, it in fields.get("latency_ns", {}).items() if it["count"]},
        counters={plain(name): number(value) for name, value in fields.get("counters", {}).items()},
        warnings=[plain(warning) for warning in fields.get("warnings", [])],
        verdict=plain(fields.get("verdict", "")),
        change=read_estimate(simulated[0].get("change") if simulated else fields.get("time_change"), "estimate"),
        is_simulated=bool(simulated) or TRANSFERS in fields.get("counters", {}),
        threshold=number((timed + simulated)[0]["threshold"]) if timed + simulated else None,
        history=[read_event(event) for event in failure.get("history", [])],
        failures=[read_failure(it) for it in (failure, *fields.get("further_failures", [])) if it],
        hot_lines=[read_hot_line(line) for line in fields.get("hot_lines", [])],
    )


def read_contexts(fields: dict[str, Any]) -> dict[str, dict[str, str]]:
    contexts = {"measured on": fields.get("context", {})}
    if "base_context" in fields:
        contexts = {"new": fields["context"], "old": fields["base_context"]}
    contexts.update({source["file"]: source["context"] for source in fields.get("sources", [])})
    return {plain(label): {plain(key): plain(" ".join(value) if isinstance(value, list) else value)
                           for key, value in context.items()} for label, context in contexts.items()}


def read_report(name: str, fields: Any) -> Report:
    if not isinstance(fields, dict) or "schema_version" not in fields or "cases" not in fields:
        raise ReportError("not a stressprim report (for Google Benchmark's, draw what `stressprim compare` saves)")
    if fields["schema_version"] != SCHEMA_VERSION:
        raise ReportError(f"its schema_version is {fields['schema_version']}, and this release reads {SCHEMA_VERSION}")
    return Report(plain(name), plain(fields["command"]), bool(fields["complete"]), read_contexts(fields),
                  [plain(warning) for warning in fields.get("warnings", [])], list(map(read_case, fields["cases"])))


def load_report(path: Path) -> Report:
    try:
        if path.stat().st_size > LARGEST_REPORT:
            raise ReportError(f"larger than the limit of {LARGEST_REPORT >> 20} MiB")
        return read_report(path.name, json.loads(path.read_bytes()))
    except OSError as error:
        cause = str(error.strerror)
    except json.JSONDecodeError as error:
        cause = f"line {error.lineno}: not valid JSON ({error.msg})"
    except KeyError as error:
        cause = f"a damaged report: the key {error} is missing"
    except (AttributeError, OverflowError, RecursionError, TypeError, ValueError) as error:
        cause = f"a damaged report: {error}"
    except ReportError as error:
        cause = str(error)
    raise ReportError(f"{path}: {cause}")
