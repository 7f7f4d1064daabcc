#!/usr/bin/env bash
# Fuzzes one reader and the passes behind it, starting from the project's own files.
# usage: run.sh BUILD_FOLDER ir|krml|json [LIBFUZZER_FLAG...]
# The folder is one configured with clang and -DKC_FUZZ=ON. Findings go to its fuzz/ folder.
set -euo pipefail
build=$(realpath "$1")
format=$2
shift 2
cd "$(dirname "$0")/../.."
cmake --build "$build" --target kc kc_fuzz

if [ ! -d "$build/fuzz" ]; then
  python3 test/fuzz/gather_seeds.py "$build/kc" "$build/fuzz"
fi

# The target runs on libFuzzer's own thread, which needs the stack that kc's threads have.
ulimit -s 1048576
# A run of kc touches so many edges that the entropic schedule would take most of the time.
KC_FUZZ_FORMAT=$format exec "$build/test/fuzz/kc_fuzz" "$build/fuzz/$format" \
  -artifact_prefix="$build/fuzz/$format-" -entropic=0 -max_len=16384 -timeout=60 \
  -rss_limit_mb=4096 -print_funcs=0 -print_final_stats=1 "$@"
