format: 1
name: dependence-test
description: >
  The cost of a run-time dependence test on four processors, after
  Voss and Eigenmann, "Dynamically Adaptive Parallel Programs". The program is a stand-in.
machine: ultra-enterprise
workload: programs/dyfesm-like.yaml
set: {threads: 4}
cases:
  - {case: serial, threads: 1, dependence_test: none}
  - {case: always, dependence_test: always}
  - {case: reuse, dependence_test: reuse}
  - {case: none, dependence_test: none}
