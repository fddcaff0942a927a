format: 1
name: stored
machine: machine.yaml
workload: workload.yaml
set: {fidelity: exact}
cases:
  - {case: shared, threads: 2, schedule: static}
  - {case: spread, ranks: 2}
sweep: {n: 256..1024:x2}
exclude: [{case: spread, n: 512}]
measured: measured.csv
