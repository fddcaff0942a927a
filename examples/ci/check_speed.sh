#!/bin/sh
# A CI job: fails if the working tree is predicted to be slower than an earlier commit.
#
#   check_speed.sh origin/main src/main.c src/grid.c --machine xeon-6148 --sweep threads=1,8
#
# After the commit come the arguments of `loopcast run`, with paths relative to the current folder.
# It prints the comparison as Markdown. Its status is 1 if a point is slower by more than
# $TOLERANCE, or fails in the working tree, and 2 for bad input.
set -eu
loopcast=$(realpath "$(command -v "${LOOPCAST:-loopcast}")")
base=${1:?name the commit to compare with, and then the program}
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Both sides are predicted by the same loopcast, so only the program differs.
git -C "$(git rev-parse --show-toplevel)" archive --prefix=base/ -o "$work/base.tar" "$base" ||
  exit 2
tar -xf "$work/base.tar" -C "$work"
folder=$work/base/$(git rev-parse --show-prefix)
# A point that fails at the base is no fault of this change.
(cd "$folder" && "$loopcast" run -o "$work/old.json" "$@") || [ $? -eq 1 ] || exit 2
status=0
"$loopcast" run -o "$work/new.json" "$@" || status=$?
[ "$status" -le 1 ] || exit "$status"

"$loopcast" compare "$work/old.json" "$work/new.json" --tolerance "${TOLERANCE:-5%}" \
  --format markdown
exit "$status"
