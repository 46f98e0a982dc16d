#!/usr/bin/env bash
# What the harness itself costs: time for each operation, memory against --duration, and large traces.
# benchmarks/harness_cost.sh [BUILD], on an idle machine. It needs GNU time.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
build=$(realpath "${1:-$here/../build/release}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# figure EXPRESSION: of the first case of report.json, which is `c`.
figure() { python3 -c "import json; c = json.load(open('report.json'))['cases'][0]; print($1)"; }
peak='max(r["peak_memory_bytes"] for r in c["repetitions"]) >> 20'

measure() { /usr/bin/time -o time.txt -f '%e s, %M KiB in the largest process' "$build/bin/stressprim" run "$@" -o report.json >log 2>&1; }

c++ -std=c++20 -O2 -DNDEBUG -shared -fPIC -fvisibility=hidden -falign-functions=64 -falign-loops=64 \
  -I"$build/include" "$here/empty_plugin.cpp" -o empty.so
for threads in 1 2; do
  measure cache hit --plugin empty.so --threads "$threads" --duration 30ms --repetitions 25
  echo "empty adapter, $threads threads: $(figure "round($threads * 1e9 / c['throughput']['median'], 2)") ns an operation"
done

for duration in 100ms 5s; do
  measure cache hit --impl core --duration "$duration" --repetitions 1
  echo "--duration $duration: $(figure "$peak") MiB in the case's process"
done

for requests in 5000000 50000000; do
  awk -v n="$requests" 'BEGIN { srand(1); for (i = 0; i < n; i++) print int(10000000 * rand() ^ 8) }' >trace.txt
  measure cache trace --input trace.txt --impl core --threads 1 --repetitions 1
  echo "$requests requests: $(cat time.txt)"
done
