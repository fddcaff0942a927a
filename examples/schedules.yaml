# An experiment: which schedule suits an uneven loop? Each case is crossed with the sweep.
#
#   loopcast run examples/schedules.yaml
#   loopcast run examples/schedules.yaml --machine origin2000 --format csv
format: 1
machine: workstation.yaml
workload: pairs.yaml
set: {N: 1000}
cases:
  - {case: blocks, schedule: static}
  - {case: cyclic, schedule: static, chunk: 8}
  - {case: on demand, schedule: dynamic, chunk: 8}
sweep:
  threads: [2, 4, 8]
