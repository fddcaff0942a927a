# Tables 1 to 9 of Chakrabarti, Banerjee and Lain: interval and enumerated schedules on an SP-2.
# README.md says what was fitted. Layouts are in C order, the reverse of the paper's.
format: 1
machine:
  extends: sp2-tb2
  name: sp2-pilar
  core: {issue_width: 1/3}
  network:
    latency: 102 us
    send_overhead: 38 us
    receive_overhead: 38 us
    library: {inspect: 85 cycles, schedule: 1100 cycles, exchange: 1000 cycles}
set: {strategy: interval, padding: 4352 B}
cases:
  - {case: jacobi-block-interval, workload: &jacobi programs/sp2-jacobi.yaml}
  - {case: jacobi-block-enumerated, workload: *jacobi, strategy: enumerated}
  - {case: jacobi-cyclic-interval, workload: *jacobi, distribute.A.layout: "CYCLIC, *"}
  - {case: jacobi-2d-interval, workload: *jacobi, distribute.A.layout: "BLOCK, BLOCK"}
  - {case: expl-512-interval, workload: &expl programs/sp2-expl.yaml, N: 512}
  - {case: expl-1024-interval, workload: *expl, N: 1024}
  - {case: expl-2048-interval, workload: *expl, N: 2048}
  - {case: expl-cyclic-interval, workload: *expl, N: 2048, distribute.a.layout: "CYCLIC, *"}
  - {case: expl-cyclic16-interval, workload: *expl, N: 2048, distribute.a.layout: "CYCLIC(16), *"}
  - {case: adi-block-interval, workload: adi, N: &size 384, STEPS: &sweeps 4400}
  - {case: adi-block-enumerated, workload: adi, N: *size, STEPS: *sweeps, strategy: enumerated}
sweep:
  ranks: [1, 4, 8, 16]
measured:
  file: sp2.csv
  ignore: [kernel, n, layout, strategy]
  fitted:
    - {ranks: 1}
    - {ranks: 4, case: [jacobi-cyclic-interval, expl-cyclic-interval]}
    - {ranks: 16, case: [expl-1024-interval, adi-block-interval]}
