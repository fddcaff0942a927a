format: 1
name: serialization
description: >
  Turning parallel loops serial on 16 processors, after
  Voss and Eigenmann, "Dynamically Adaptive Parallel Programs". The programs are stand-ins.
machine: origin2000
set: {threads: 16, base_machine: sparcstation20}
cases:
  - {case: arc2d-like, workload: programs/arc2d-like.yaml}
  - {case: flo52-like, workload: programs/flo52-like.yaml}
  - {case: hydro2d-like, workload: programs/hydro2d-like.yaml}
  - {case: mdg-like, workload: programs/mdg-like.yaml}
  - {case: swim-like, workload: programs/swim-like.yaml}
  - {case: tomcatv-like, workload: programs/tomcatv-like.yaml}
sweep:
  serialize: [never, profile, dynamic, guarded]
