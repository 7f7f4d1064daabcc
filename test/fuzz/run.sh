#!/usr/bin/env bash
# Fuzzes one reader and the passes behind it, starting from the project's own files.
# usage: run.sh BUILD_FOLDER ir|krml|json [LIBFUZZER_FLAG...]
# The folder is one configured with clang and -DKC_FUZZ=ON. Findings go to its fuzz/ folder.
set -euo pipefail
build=$(realpath "$1")
format=$2
shift 2
cd "$(dirname "$0")/../.."

corpus=$build/fuzz/$format
mkdir -p "$corpus"
case $format in
ir) find samples test -name '*.ir' ;;
krml) find test -name '*.krml' ! -name '*.json.krml' ;;
json) find test -name '*.json.krml' ;;
esac | while read -r seed; do cp "$seed" "$corpus/${seed//\//-}"; done

cmake --build "$build" --target kc_fuzz
# The target runs on libFuzzer's own thread, which needs the stack that kc's threads have.
ulimit -s 1048576
KC_FUZZ_FORMAT=$format exec "$build/test/fuzz/kc_fuzz" "$corpus" -artifact_prefix="$corpus-" \
  -timeout=60 -rss_limit_mb=4096 -print_final_stats=1 "$@"
