#!/usr/bin/env bash
# Builds and tests the program with conda-forge's current compiler and libraries:
# scripts/toolchain.sh [gcc|clang] [--quick] [--folly]
# --quick does not optimise, builds no tests, and only runs each command on correct and on broken code.
# --folly adds those peers, which hold some other libraries at older releases.
# It needs micromamba. The packages go to STRESSPRIM_CONDA_PREFIX, or to build/conda.
set -euo pipefail
cd "$(dirname "$0")/.."

name=gcc compiler=g++ tests=ON level=2 peers=(libboost-headers liburcu)
for word in "$@"; do
  case $word in
    gcc) ;;
    clang) name=clang compiler=clang++ ;;
    --quick) tests=OFF level=0 ;;
    --folly) peers+=(folly) ;;
    *)
      echo "usage: scripts/toolchain.sh [gcc|clang] [--quick] [--folly]" >&2
      exit 2
      ;;
  esac
done

prefix=${STRESSPRIM_CONDA_PREFIX:-$PWD/build/conda}
packages=(gxx cmake ninja pkg-config fmt libabseil rocksdb "tbb-devel>=2022" cli11 benchmark nlohmann_json cpp-expected
  libhwloc libxml2-devel elfutils libcapstone zlib bzip2 xz zstd "${peers[@]}")
[[ $name == gcc ]] || packages+=(clangxx)
[[ $tests == OFF ]] || packages+=(gtest catch2 doctest rapidcheck libprotobuf)
action=install
[[ -d $prefix ]] || action=create
micromamba "$action" --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${packages[@]}"
export PATH=$prefix/bin:$PATH

build=build/conda-$name
cmake --preset release -B "$build" -DCMAKE_CXX_COMPILER="$prefix/bin/$compiler" -DCMAKE_PREFIX_PATH="$prefix" \
  -DCMAKE_IGNORE_PREFIX_PATH="/usr;/" -DCMAKE_BUILD_RPATH="$prefix/lib" -DCMAKE_INSTALL_RPATH="$prefix/lib" \
  -DCMAKE_CXX_FLAGS_RELEASE="-O$level -DNDEBUG" -DSTRESSPRIM_WERROR=ON -DSTRESSPRIM_TESTS="$tests" \
  -DSTRESSPRIM_CONTENTION="$tests" -DSTRESSPRIM_TEST_DATA="${STRESSPRIM_TEST_DATA:-}"
cmake --build "$build" --parallel "$(nproc)"

# expect STATUS ARGUMENT...
expect() {
  local status=0
  "$build/bin/stressprim" "${@:2}" -o "$build/report.json" || status=$?
  ((status == $1)) || {
    echo "stressprim ${*:2} exited with $status, not $1" >&2
    exit 1
  }
}

expect 0 run --suite smoke --duration 2ms --repetitions 1
expect 0 run cache hit --impl rocksdb-lru,rocksdb-hyperclock,tbb --duration 2ms --repetitions 1
expect 0 run interner hit --impl boost --duration 2ms --repetitions 1
expect 0 run hash-map --impl boost-flat,boost-node --duration 2ms --repetitions 1
expect 0 stress --impl core,reference --duration 300ms
expect 0 explore --impl core,reference --duration 1s
expect 1 stress interner --impl no-recheck
expect 1 explore spsc-queue --impl relaxed-publish
cat "$build/lib/stressprim/optional-parts.txt"
# A .deb can depend only on Debian's libraries.
export PYTEST_ADDOPTS="-k 'not unpacked_deb'"
[[ $tests == OFF ]] || ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --timeout 600
