format: 1
name: choices
description: >-
  Whether the predicted best threads and schedule are the measured best. Each kernel runs at a size
  near that at which a second thread starts to pay, and at a larger one.
cases:
  - {case: daxpy 500, workload: daxpy, N: 500, REPEAT: 400}
  - {case: daxpy 5000, workload: daxpy, N: 5000, REPEAT: 100}
  - {case: daxpy 50000, workload: daxpy, N: 50000, REPEAT: 20}
  - {case: dot 1000, workload: dot, N: 1000, REPEAT: 300}
  - {case: dot 20000, workload: dot, N: 20000, REPEAT: 30}
  - {case: gather 2000, workload: gather, N: 2000, REPEAT: 200}
  - {case: gather 200000, workload: gather, N: 200000, REPEAT: 4}
  - {case: jacobi 20, workload: jacobi, N: 20, STEPS: 500}
  - {case: jacobi 80, workload: jacobi, N: 80, STEPS: 200}
  - {case: jacobi 400, workload: jacobi, N: 400, STEPS: 15}
  - {case: lu 40, workload: lu, N: 40, REPEAT: 30}
  - {case: lu 250, workload: lu, N: 250, REPEAT: 1}
  - {case: matmul 12, workload: matmul, N: 12, REPEAT: 1000}
  - {case: matmul 100, workload: matmul, N: 100, REPEAT: 5}
  - {case: spmv 100, workload: spmv, N: 100, REPEAT: 800}
  - {case: spmv 20000, workload: spmv, N: 20000, REPEAT: 10}
  - {case: transpose 30, workload: transpose, N: 30, REPEAT: 800}
  - {case: transpose 500, workload: transpose, N: 500, REPEAT: 10}
  - {case: triangular 50, workload: triangular, N: 50, REPEAT: 800}
  - {case: triangular 1000, workload: triangular, N: 1000, REPEAT: 10}
sweep:
  threads: [1, 2]
  schedule: [static, "static,1", "dynamic,8", guided]
