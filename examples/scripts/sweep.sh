#!/bin/sh
# From a sweep to a decision: runs it in two shards, as a job array would, merges the parts, groups
# the runs and draws a report. The files go to the current folder. Run again, it resumes.
#
#   LOOPCAST=build/loopcast examples/scripts/sweep.sh
set -eu
loopcast=${LOOPCAST:-loopcast}
examples=$(dirname "$0")/..

for shard in 1 2; do
  "$loopcast" run "$examples/schedules.yaml" --sweep threads=1..8:x2 --sweep N=100,400 \
    --shard "$shard/2" -o "part-$shard.json"
done
"$loopcast" merge part-1.json part-2.json -o schedules.json
"$loopcast" analyze schedules.json --columns time_s,parallel_efficiency,load_balance
"$loopcast" report schedules.json -o schedules.html
echo "Open schedules.html in a browser."
