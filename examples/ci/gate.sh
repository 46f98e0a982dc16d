#!/usr/bin/env bash
# Builds your plugin or Google Benchmark program at a base commit and as it is checked out, and gates the two.
#
#   gate.sh BASE_COMMIT CMAKE_TARGET [options of stressprim gate]
#
# Run it in the root of your repository, with stressprim installed and on PATH. It leaves gate.json, gate.md and
# gate.xml (JUnit) in gate-results/, and exits as the gate did. With --contention, they are named contention.*.
set -euo pipefail

base_commit=${1:?the base commit is missing}
target=${2:?the CMake target is missing}
shift 2
results=gate-results/gate
if [[ " $* " == *" --contention "* ]]; then results=gate-results/contention; fi

work=$(mktemp -d)
trap 'rm -rf "$work"; git worktree prune' EXIT
git worktree add --quiet --detach "$work/source" "$base_commit"
git -C "$work/source" submodule update --quiet --init --recursive

# build SOURCE SIDE: prints the path of the plugin or the program.
build() {
  cmake -S "$1" -B "$work/$2" -DCMAKE_BUILD_TYPE=Release >&2 &&
    cmake --build "$work/$2" --target "$target" --parallel "$(nproc)" >&2 &&
    find "$work/$2" -type f \( -name "$target.so" -o -name "$target" -executable \) -print -quit
}
base=$(build "$work/source" base)
head=$(build . head)

mkdir -p gate-results
rm -f "$results".{json,md,xml}
status=0
stressprim gate "$base" "$head" "$@" -o "$results.json" || status=$?
if [[ -f $results.json ]]; then
  stressprim export "$results.json" --format markdown -o "$results.md"
  stressprim export "$results.json" --format junit -o "$results.xml"
fi
exit "$status"
