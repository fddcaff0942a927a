format: 1
name: bandwidth
description: >-
  Memory bandwidth by core count, against the likwid-bench measurements in Kerncraft's machine
  files. Each machine's memory figures were fitted to these rows.
set: {REPEAT: 2}
cases:  # N gives the published size of the data, in decimal megabytes: 420, 240 and 120.
  - {case: load, machine: xeon-6148, workload: stream-load, N: 52500000}
  - {case: copy, machine: xeon-6148, workload: stream-copy, N: 26250000}
  - {case: load, machine: epyc-7452, workload: stream-load, N: 30000000}
  - {case: copy, machine: epyc-7452, workload: stream-copy, N: 15000000}
  - {case: load, machine: a64fx, workload: stream-load, N: 15000000}
  - {case: copy, machine: a64fx, workload: stream-copy, N: 7500000}
sweep:
  threads: 1..32
exclude:  # Only one socket was measured, and one core group of the A64FX.
  - machine=xeon-6148, threads>20
  - machine=a64fx, threads>12
measured:
  file: bandwidth.csv
  keys: {kernel: case}
  ignore: data_mb
  figures:
    time_s: 8 * accesses / (gb_per_s * 1e9)
  fitted: all
