format: 1
machine: xeon-6148
workload: sources.yaml
set: {threads: 2, method: execute}
sweep: {n: [100, 1000, 10000]}
