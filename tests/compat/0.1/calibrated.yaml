format: 1
name: host
description: AMD EPYC, calibrated in one round, while busy
nodes: 1
cores: 2
core:
  clock: 3.02 GHz
  issue_width: 3.11
  window: 224
  vector: 32 B
  fused_multiply_add: true
  float_per_cycle: 2.64
  add: {per_cycle: 1.96, latency: 3 cycles}
  multiply: {per_cycle: 1.96, latency: 3.05 cycles}
  divide: {per_cycle: 0.219, latency: 13.9 cycles}
  square_root: {per_cycle: 0.109, latency: 21.2 cycles}
  math_call: {per_cycle: 0.0219, latency: 53.9 cycles}
  integer: {per_cycle: 2.38, latency: 1 cycle}
  integer_multiply: {per_cycle: 0.953, latency: 2.98 cycles}
  integer_divide: {per_cycle: 0.168, latency: 10.1 cycles}
  load: {per_cycle: 1.43}
  store: {per_cycle: 0.884, latency: 9.17 cycles}
  loop_iteration: 2.26 cycles
  loop_start: 3.59 cycles
  branch_miss: 23.2 cycles
  outstanding_misses: 20.2
  prefetch_streams: 16
  compiler_flags: -O2
caches:
  L1:
    size: 32 KiB
    ways: 8
    line: 64 B
    latency: 1.34 ns
    shared_by: 1
    write: back
    allocate: true
    victim: false
    bandwidth: unlimited
    total_bandwidth: unlimited
  L2:
    size: 512 KiB
    ways: 8
    line: 64 B
    latency: 4.02 ns
    shared_by: 1
    write: back
    allocate: true
    victim: false
    bandwidth: 90.9 GB/s
    total_bandwidth: unlimited
  L3:
    size: 32 MiB
    ways: 16
    line: 64 B
    latency: 20 ns
    shared_by: 2
    write: back
    allocate: true
    victim: true
    bandwidth: 47.9 GB/s
    total_bandwidth: unlimited
tlb: {entries: 2048, ways: 8, page: 4 KiB, miss: 42.9 ns, blocking: false, walkers: 6.34}
memory:
  cores_per_domain: 2
  page: 4 KiB
  latency: 146 ns
  bandwidth: 13.9 GB/s
  total_bandwidth: 14.1 GB/s
  core_write_cost: 0.36
  domain_write_cost: 1.65
  knee: 4
  interconnect:
    topology: crossbar
    domains_per_router: 1
    remote_latency: 0 s
    hop_latency: 0 s
    bandwidth: unlimited
coherence: {transfer: 145 ns, invalidate: 142 ns, burst: 16}
runtime:
  fork_join: {1: 659 ns, 2: 2.02 us}
  barrier: {1: 537 ns, 2: 722 ns}
  chunk: {1: 4.05 ns, 2: 366 ns}
  lock: {1: 5.94 ns, 2: 64.9 ns}
  atomic: {1: 5.88 ns, 2: 16.5 ns}
  reduction: {1: 0 s, 2: 0 s}
  thread_create: 91.2 us
  context_switch: 3.18 us
sources:
  caches.L1: hwloc
  caches.L1.allocate: estimate
  caches.L1.bandwidth: core.load sets the limit
  caches.L1.latency: measured
  caches.L1.total_bandwidth: core.load sets the limit
  caches.L1.write: estimate
  caches.L2: hwloc
  caches.L2.allocate: estimate
  caches.L2.bandwidth: measured; unlimited where no limit showed
  caches.L2.latency: measured
  caches.L2.total_bandwidth: measured; unlimited where no limit showed
  caches.L2.write: estimate
  caches.L3: hwloc
  caches.L3.allocate: estimate
  caches.L3.bandwidth: measured; unlimited where no limit showed
  caches.L3.latency: measured
  caches.L3.total_bandwidth: measured; unlimited where no limit showed
  caches.L3.write: estimate
  coherence: measured
  core: measured
  core.compiler_flags: the native backend's default
  core.fused_multiply_add: the compiler
  core.vector: the compiler
  cores: hwloc
  memory: fitted to streams that read, copy and update
  memory.cores_per_domain: hwloc
  memory.interconnect: estimate
  memory.knee: "estimate: too few cores to show it"
  memory.latency: measured
  memory.page: the system
  nodes: hwloc
  runtime: measured
  tlb: "measured: the last level"
  tlb.blocking: estimate
  tlb.page: the system
  tlb.ways: estimate
