# Four kernels on two ranks of this host, with and without an inspector.
format: 1
set: {ranks: 2}
sweep:
  workload: [jacobi, expl, adi, spmv]
  strategy: [compiled, interval]
