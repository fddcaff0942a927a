#!/usr/bin/env bash
# Behind `./dev fuzz [SECONDS [TARGET...]]`: runs the fuzzer on each target for so long.
#
# Inputs that reach new code gather in build/fuzz/corpus, and those that fail in
# build/fuzz/findings. Once one is mended, move it to tests/fuzz/corpus, where a test replays it.
set -euo pipefail
root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
seconds=${1:-60}
[[ $seconds =~ ^[1-9][0-9]*$ ]] || { echo "usage: ./dev fuzz [SECONDS [TARGET...]]" >&2 && exit 2; }
cd "$root/build/fuzz"
mapfile -t known < <(./loopcast_fuzz)
targets=("${@:2}")
((${#targets[@]} > 0)) || targets=("${known[@]}")

status=0
for target in "${targets[@]}"; do
  if [[ " ${known[*]} " != *" $target "* ]]; then
    echo "fuzz: there is no target $target; the choices are ${known[*]}" >&2
    exit 2
  fi
  mkdir -p "corpus/$target" findings
  if LOOPCAST_FUZZ_TARGET=$target UBSAN_OPTIONS=print_stacktrace=1 ./loopcast_fuzz \
    -max_total_time="$seconds" -timeout=20 -max_len=4096 -dict="$root/tests/fuzz/words.dict" \
    -artifact_prefix="findings/$target-" "corpus/$target" "$root/tests/fuzz/corpus/$target" \
    >"$target.log" 2>&1; then
    echo "$target: $(tail -n 1 "$target.log")"
  else
    echo "$target: FAILED; see build/fuzz/$target.log"
    grep -E 'what\(\)|runtime error|Assertion|^SUMMARY|Test unit written' "$target.log" || true
    status=1
  fi
done
exit "$status"
