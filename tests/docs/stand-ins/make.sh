#!/usr/bin/env bash
# Makes the other files that the manual takes a reader to have.
cp solver.c mine.c
cp solver.c gemm.c
mkdir utilities
loopcast calibrate --duration 1ms -o host.yaml
loopcast run sweep.yaml -o results.csv
loopcast run sweep.yaml -o results.json
cp results.json old.json
cp results.json new.json
loopcast run sweep.yaml --shard 1/2 -o part-1.csv
loopcast run sweep.yaml --shard 2/2 -o part-2.csv
loopcast run jacobi --sweep N=16,32,64 --sweep ranks=1,2,4,8 --format csv >measurements.csv
loopcast run solver.c --set threads=2 --trace run.prv
gzip <run.prv >extrae.prv.gz
