#!/usr/bin/env bash
# How `core` grows: instructions an operation against size, heap for each entry, and memory through a minute of churn.
# benchmarks/growth.sh [BUILD]. It needs valgrind, and takes about seven minutes on an idle machine.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
build=$(realpath "${1:-$here/../build/release}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

for program in growth entry_bytes; do
  c++ -std=c++20 -O2 -DNDEBUG -I"$build/include" "$here/$program.cpp" -o "$program"
done

echo "| Instructions | 1,000 | 10,000 | 100,000 | 1,000,000 |"
valgrind -q --tool=callgrind --toggle-collect=measured --dump-after=measured --callgrind-out-file=count ./growth >names
awk -F '\t' '
  { while ((getline line <("count." NR)) > 0) if (sub(/^summary: /, "", line)) row[$1] = row[$1] sprintf(" %.0f |", line / $2) }
  END { for (name in row) print "| " name " |" row[name] }' names | sort

./entry_bytes

for churn in "cache churn" "state-vector erase" "lazy-config update"; do
  for duration in 1s 60s; do
    # shellcheck disable=SC2086  # a primitive and a scenario
    "$build/bin/stressprim" run $churn --impl core --duration "$duration" --repetitions 1 -o report.json >log 2>&1 ||
      { cat log >&2; exit 1; }
    python3 -c "import json
peak = json.load(open('report.json'))['cases'][0]['repetitions'][0]['peak_memory_bytes']
print(f'$churn, $duration: at most {peak / 2**20:.1f} MiB')"
  done
done
