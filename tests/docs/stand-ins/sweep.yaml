workload: solver.c
sweep: {N: [16, 32, 64, 128], threads: [1, 2, 4, 8]}
