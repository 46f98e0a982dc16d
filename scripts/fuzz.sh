#!/usr/bin/env bash
# Fuzzes the parsers under ASan and UBSan: scripts/fuzz.sh [SECONDS [PARSER...]]
# What it learns is kept in build/fuzz/corpus, and an input that fails in build/fuzz.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/packages.sh
source scripts/packages.sh
install_packages build test clang

seconds=${1:-180}
parsers=("${@:2}")
((${#parsers[@]} > 0)) || parsers=(traces configs reports suites)

cmake --preset fuzz
cmake --build build/fuzz --target "${parsers[@]/#/fuzz_}"
for parser in "${parsers[@]}"; do
  mkdir -p "build/fuzz/corpus/$parser"
  "build/fuzz/tests/bin/fuzz_$parser" -max_total_time="$seconds" -timeout=10 -max_len=6000 -verbosity=0 -print_funcs=0 \
    -print_final_stats=1 -artifact_prefix="build/fuzz/$parser-" "build/fuzz/corpus/$parser" tests/releases/*/
done
