format: 1
name: bt
description: >-
  NAS BT on four threads of an Origin 3000, as the analysis parallelizes it before and after its
  question is answered.
machine: origin3000
workload: bt
set:
  threads: 4
  parallelize: auto
  # The published trace shows these routines, which are called 23 times for each line of the grid
  # until the outer loops are parallel. What the tracer took for a call is not published: it is
  # fitted to thread 0 of the inner case.
  instrument: [lhsinit, matvec_sub, matmul_sub]
  probe: 15 us
cases:
  - {case: inner}
  - {case: outer, assume: N > 5}
measured:
  file: bt-useful.csv
  where: {routine: [x_solve, y_solve, z_solve]}
  figures: {useful: useful}
  fitted: [{case: inner}]
