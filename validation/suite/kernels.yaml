format: 1
name: kernels
description: >-
  The error in time over the catalog. Small cases have under 400 KiB of data, medium ones 1 to
  8 MiB, and large ones over 60 MiB. stream-load and stream-copy are left out, since the
  calibration has loops like them.
cases:
  - {case: adi small, workload: adi, N: 1000, STEPS: 300}
  - {case: adi large, workload: adi, N: 250000, STEPS: 3}
  - {case: column-walk small, workload: column-walk, N: 150, REPEAT: 300}
  - {case: column-walk conflicting, workload: column-walk, N: 1024, REPEAT: 3}
  - {case: column-walk large, workload: column-walk, N: 3000, REPEAT: 1}
  - {case: convolution small, workload: convolution, N: 200, REPEAT: 20}
  - {case: convolution large, workload: convolution, N: 3000, REPEAT: 1}
  - {case: daxpy small, workload: daxpy, N: 10000, REPEAT: 1000}
  - {case: daxpy large, workload: daxpy, N: 5000000, REPEAT: 3}
  - {case: dot small, workload: dot, N: 10000, REPEAT: 1000}
  - {case: dot large, workload: dot, N: 5000000, REPEAT: 3}
  - {case: expl small, workload: expl, N: 600, STEPS: 200}
  - {case: expl large, workload: expl, N: 150000, STEPS: 2}
  - {case: false-sharing small, workload: false-sharing, N: 4096, REPEAT: 500}
  - {case: fine-grained small, workload: fine-grained, N: 200, REPEAT: 5000}
  - {case: fir small, workload: fir, N: 20000, REPEAT: 6}
  - {case: fir large, workload: fir, N: 8000000, TAPS: 8, REPEAT: 1}
  - {case: gather small, workload: gather, N: 16000, REPEAT: 300}
  - {case: gather large, workload: gather, N: 4000000, REPEAT: 1}
  - {case: gauss-seidel small, workload: gauss-seidel, N: 150, STEPS: 100}
  - {case: gauss-seidel large, workload: gauss-seidel, N: 3000, STEPS: 1}
  - {case: heat3d small, workload: heat3d, N: 24, STEPS: 200}
  - {case: heat3d large, workload: heat3d, N: 160, STEPS: 2}
  - {case: histogram small, workload: histogram, N: 20000, REPEAT: 300}
  - {case: histogram large, workload: histogram, N: 6000000, REPEAT: 2}
  - {case: horner small, workload: horner, N: 10000, REPEAT: 30}
  - {case: horner large, workload: horner, N: 4000000, DEGREE: 4, REPEAT: 2}
  - {case: jacobi small, workload: jacobi, N: 120, STEPS: 300}
  - {case: jacobi medium, workload: jacobi, N: 500, STEPS: 20}
  - {case: jacobi large, workload: jacobi, N: 2100, STEPS: 2}
  - {case: lu small, workload: lu, N: 150, REPEAT: 5}
  - {case: lu medium, workload: lu, N: 600, REPEAT: 1}
  - {case: matmul small, workload: matmul, N: 100, REPEAT: 10}
  - {case: matmul medium, workload: matmul, N: 500, REPEAT: 1}
  - {case: matmul-ijk small, workload: matmul-ijk, N: 100, REPEAT: 8}
  - {case: matmul-ijk medium, workload: matmul-ijk, N: 400, REPEAT: 1}
  - {case: matvec small, workload: matvec, N: 150, REPEAT: 300}
  - {case: matvec large, workload: matvec, N: 3000, REPEAT: 2}
  - {case: nbody small, workload: nbody, N: 500, STEPS: 5}
  - {case: prefix-sum small, workload: prefix-sum, N: 10000, REPEAT: 500}
  - {case: prefix-sum large, workload: prefix-sum, N: 5000000, REPEAT: 2}
  - {case: shortest-paths small, workload: shortest-paths, N: 200, REPEAT: 1}
  - {case: shortest-paths medium, workload: shortest-paths, N: 500, REPEAT: 1}
  - {case: softplus small, workload: softplus, N: 10000, REPEAT: 40}
  - {case: spmv small, workload: spmv, N: 1500, REPEAT: 300}
  - {case: spmv large, workload: spmv, N: 400000, REPEAT: 2}
  - {case: stream small, workload: stream, N: 10000, REPEAT: 1000}
  - {case: stream medium, workload: stream, N: 200000, REPEAT: 60}
  - {case: stream large, workload: stream, N: 4000000, REPEAT: 3}
  - {case: transpose small, workload: transpose, N: 120, REPEAT: 500}
  - {case: transpose large, workload: transpose, N: 2100, REPEAT: 1}
  - {case: triangular small, workload: triangular, N: 200, REPEAT: 400}
  - {case: triangular large, workload: triangular, N: 4000, REPEAT: 2}
  - {case: tridiagonal small, workload: tridiagonal, N: 6000, REPEAT: 100}
  - {case: tridiagonal large, workload: tridiagonal, N: 1500000, REPEAT: 1}
sweep:
  threads: [1, 2]
  cflags: [-O2, -O3 -march=native]
exclude:  # These have no parallel loop.
  - {workload: [gauss-seidel, prefix-sum, tridiagonal], threads: 2}
