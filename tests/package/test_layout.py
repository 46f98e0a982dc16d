"""Dependencies run one way, and the general layers know no particular primitive."""

import re

PRIMITIVES = ["spsc_queue", "cache", "state_vector", "lazy_config", "interner"]
PLATFORM = "core/detail/platform.hpp"
MAY_INCLUDE = {
    "core": ["core/"],
    "results": ["results/"],
    "scenarios/engine": [PLATFORM, "results/", "scenarios/engine/"],
    "scenarios/check": [PLATFORM, "results/", "scenarios/engine/", "scenarios/check/"],
    "scenarios/explore": [PLATFORM, "results/", "scenarios/engine/", "scenarios/check/", "scenarios/explore/"],
    "cli": [PLATFORM, "results/", "scenarios/engine/", "scenarios/check/", "scenarios/explore/", "cli/"],
    **{f"scenarios/{name}": ["core/", "scenarios/engine/plugin.hpp", "scenarios/engine/detail/",
                             "scenarios/check/plugin.hpp", "scenarios/check/detail/", f"scenarios/{name}/"]
       for name in PRIMITIVES},
}


def forbidden_includes(layer, text):
    found = re.findall(r'#include (?:<stressprim/(.+)>|"(\.\..+)")', text)
    return [name or upward for name, upward in found if not name.startswith(tuple(MAY_INCLUDE[layer]))]


def test_includes_run_one_way(source):
    for layer in MAY_INCLUDE:
        files = list((source / layer).rglob("*.[ch]pp"))
        assert files
        for file in files:
            assert not forbidden_includes(layer, file.read_text()), file


def test_the_check_sees_a_wrong_include():
    assert forbidden_includes("core", "#include <stressprim/results/report/report.hpp>")
    assert forbidden_includes("cli", "#include <stressprim/scenarios/cache/plugin.hpp>")
    assert forbidden_includes("results", '#include "../core/cache.hpp"')
