#!/usr/bin/env bash
# Builds your plugin at a base commit and as it is checked out, and gates the two.
#
#   gate.sh BASE_COMMIT PLUGIN_TARGET [options of stressprim gate]
#
# Run it in the root of your repository, with stressprim installed and on PATH. It leaves gate.json, gate.md and
# gate.xml (JUnit) in gate-results/, and exits as the gate did.
set -euo pipefail

base_commit=${1:?the base commit is missing}
plugin=${2:?the CMake target of the plugin is missing}
shift 2

work=$(mktemp -d)
trap 'rm -rf "$work"; git worktree prune' EXIT
git worktree add --quiet --detach "$work/source" "$base_commit"
git -C "$work/source" submodule update --quiet --init --recursive

# build SOURCE SIDE: prints the path of the plugin.
build() {
  cmake -S "$1" -B "$work/$2" -DCMAKE_BUILD_TYPE=Release >&2 &&
    cmake --build "$work/$2" --target "$plugin" --parallel "$(nproc)" >&2 &&
    find "$work/$2" -name "$plugin.so" -print -quit
}
base=$(build "$work/source" base)
head=$(build . head)

mkdir -p gate-results
rm -f gate-results/gate.{json,md,xml}
status=0
stressprim gate "$base" "$head" "$@" -o gate-results/gate.json || status=$?
if [[ -f gate-results/gate.json ]]; then
  stressprim export gate-results/gate.json --format markdown -o gate-results/gate.md
  stressprim export gate-results/gate.json --format junit -o gate-results/gate.xml
fi
exit "$status"
