format: 1
machine: archer2
workload: {program: ring}
set: {ranks: 4}
