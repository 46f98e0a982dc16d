#!/usr/bin/env bash
# Installs what is missing, builds stressprim, runs a short tour, draws it and catches a bug.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/packages.sh
source scripts/packages.sh

case "$*" in
  "") groups=(build) peers=OFF implementations=core,reference ;;
  --peers) groups=(build peers) peers=ON implementations=all ;;
  *)
    echo "usage: scripts/quickstart.sh [--peers]   (--peers adds the libraries to compare with)" >&2
    exit 2
    ;;
esac

install_packages "${groups[@]}"
cmake --preset release -DSTRESSPRIM_TESTS=OFF -DSTRESSPRIM_CONTENTION=OFF -DSTRESSPRIM_PEERS="$peers"
cmake --build --preset release --parallel "$(nproc)"

mkdir -p stressprim-reports
build/release/bin/stressprim run --suite examples/tour.json --impl "$implementations" -o stressprim-reports/tour.json
scripts/plot.py stressprim-reports/tour.json -o stressprim-reports/tour

printf '\nThis queue publishes its items with a relaxed store, a bug that real threads on x86-64 never show:\n\n'
status=0
build/release/bin/stressprim explore spsc-queue --impl relaxed-publish -o stressprim-reports/race.json || status=$?
if ((status != 1)); then
  echo "explore should have caught that bug, and exited with $status" >&2
  exit 1
fi
echo "Next: build/release/bin/stressprim --help"
