#!/usr/bin/env bash
# Installs what is missing, builds and runs the tests: scripts/test.sh [PRESET [ctest's options]]
# The presets are release (the default), dev, asan and tsan. Tests of public data skip unless STRESSPRIM_TEST_DATA
# names its folder.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/packages.sh
source scripts/packages.sh

preset=${1:-release}
install_packages build test
[[ $preset != ?san ]] || install_packages clang

cmake --preset "$preset" -DSTRESSPRIM_TESTS=ON -DSTRESSPRIM_WERROR=ON -DSTRESSPRIM_TEST_DATA="${STRESSPRIM_TEST_DATA:-}"
cmake --build --preset "$preset" --parallel "$(nproc)"
ctest --preset "$preset" --parallel "$(nproc)" "${@:2}"
