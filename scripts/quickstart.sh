#!/usr/bin/env bash
# Installs what is missing, builds stressprim, runs a short tour and draws it.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/packages.sh
source scripts/packages.sh

case "$*" in
  "") groups=(build) implementations=core,reference ;;
  --peers) groups=(build peers) implementations=all ;;
  *)
    echo "usage: scripts/quickstart.sh [--peers]   (--peers adds the libraries to compare with)" >&2
    exit 2
    ;;
esac

install_packages "${groups[@]}"
cmake --preset release -DSTRESSPRIM_TESTS=OFF
cmake --build --preset release --parallel "$(nproc)"

mkdir -p stressprim-reports
build/release/bin/stressprim run --suite examples/tour.json --impl "$implementations" -o stressprim-reports/tour.json
scripts/plot.py stressprim-reports/tour.json -o stressprim-reports/tour
echo "Next: build/release/bin/stressprim --help"
