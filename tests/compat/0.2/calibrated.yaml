format: 1
name: host
description: AMD EPYC, calibrated in one round, while busy
nodes: 1
cores: 2
core:
  clock: 3.88 GHz
  issue_width: 6.23
  window: 368
  float_queue: 64
  overlap: 6
  hardware_threads: 1
  vector: 64 B
  fused_multiply_add: true
  float_per_cycle: 4.08
  add: {per_cycle: 2.03, latency: 1.98 cycles}
  multiply: {per_cycle: 2.05, latency: 2.9 cycles}
  divide: {per_cycle: 0.26, latency: 12.6 cycles}
  square_root: {per_cycle: 0.138, latency: 20.4 cycles}
  divide_lanes: 3.93
  single_divide: 0.63
  convert: 6.28 cycles
  subnormal: 0.504 cycles
  math_call: {per_cycle: 0.0528, latency: 54.4 cycles}
  math_shares:
    exp: 0.572
    expf: 0.366
    exp2: 0.344
    exp2f: 0.313
    log: 0.613
    logf: 0.326
    log2: 0.57
    log2f: 0.373
    sin: 1.65
    sinf: 0.434
    cos: 1.67
    cosf: 0.374
    pow: 1.75
    powf: 0.667
    hypot: 0.745
    hypotf: 0.467
    cbrt: 1.86
    cbrtf: 1.8
    atan2: 2.23
    atan2f: 1.71
    fmod: 0.991
    fmodf: 0.971
  library_per_cycle: 4.93
  integer: {per_cycle: 5.19, latency: 1 cycle}
  integer_multiply: {per_cycle: 2.73, latency: 2.95 cycles}
  integer_divide: {per_cycle: 0.168, latency: 10.8 cycles}
  load: {per_cycle: 2.06}
  store: {per_cycle: 2.06, latency: 9.62 cycles}
  loop_iteration: 0.993 cycles
  loop_start: 0 cycles
  branch_miss: 25.6 cycles
  branch_entries: 16384
  branch_history: 128
  outstanding_misses: 34.7
  prefetch_streams: 16
  prefetch_reach: 1
  prefetch_training: 16
  prefetch_depth: 73.4
  prefetch_leaps: 8.06
  unsigned_char: false
  compiler_flags: -O2
caches:
  L1:
    size: 48 KiB
    ways: 12
    line: 64 B
    latency: 1.04 ns
    shared_by: 1
    write: back
    allocate: true
    replacement: lru
    victim: false
    bandwidth: unlimited
    total_bandwidth: unlimited
  L2:
    size: 1 MiB
    ways: 16
    line: 64 B
    latency: 3.66 ns
    shared_by: 1
    write: back
    allocate: true
    replacement: lru
    victim: false
    bandwidth: 179 GB/s
    total_bandwidth: unlimited
  L3:
    size: 18 MiB
    ways: 9
    line: 64 B
    latency: 4.96 ns
    shared_by: 2
    write: back
    allocate: true
    replacement: random
    victim: true
    bandwidth: 92.1 GB/s
    total_bandwidth: unlimited
tlb:
  entries: 4096
  ways: 8
  page: 4 KiB
  miss: 16.9 ns
  blocking: false
  walkers: 6.81
  first_entries: 96
  first_ways: 4
  first_miss: 1.84 ns
memory:
  size: 24102 MiB
  cores_per_domain: 2
  page: 4 KiB
  page_fault: 1.75 us
  huge_page: 0 B
  huge_page_fault: 0 s
  scattered_pages: true
  latency: 156 ns
  bandwidth: 36.9 GB/s
  total_bandwidth: 82.2 GB/s
  core_write_cost: 0.42
  domain_write_cost: 0.5
  nontemporal_cost: 0.666
  knee: 4
  interconnect:
    topology: crossbar
    domains_per_router: 1
    remote_latency: 0 s
    hop_latency: 0 s
    bandwidth: unlimited
coherence: {transfer: 138 ns, far_transfer: 0 s, invalidate: 132 ns, burst: 41}
runtime:
  fork_join: {1: 321 ns, 2: 1.23 us}
  barrier: {1: 213 ns, 2: 473 ns}
  chunk: {1: 5.98 ns, 2: 22.2 ns}
  lock: {1: 10.4 ns, 2: 46.8 ns}
  atomic: {1: 5.18 ns, 2: 13.1 ns}
  reduction: {1: 7.26 ns, 2: 18.6 ns}
  random: {1: 12.5 ns, 2: 39.1 ns}
  thread_create: 58.1 us
  context_switch: 1.16 us
variation: {slow_cores: 0, slowdown: 2, noise: 0, core_share: 0.846, memory_share: 0.874}
sources:
  caches.L1: hwloc
  caches.L1.allocate: estimate
  caches.L1.bandwidth: core.load sets the limit
  caches.L1.latency: measured
  caches.L1.replacement: estimate
  caches.L1.total_bandwidth: core.load sets the limit
  caches.L1.write: estimate
  caches.L2: hwloc
  caches.L2.allocate: estimate
  caches.L2.bandwidth: measured; unlimited where no limit showed
  caches.L2.latency: measured
  caches.L2.replacement: estimate
  caches.L2.total_bandwidth: measured; unlimited where no limit showed
  caches.L2.write: estimate
  caches.L3: hwloc
  caches.L3.allocate: estimate
  caches.L3.bandwidth: measured; unlimited where no limit showed
  caches.L3.latency: measured
  caches.L3.replacement: "measured: how abruptly it overflows"
  caches.L3.size: measured; the system reports 32 MiB
  caches.L3.total_bandwidth: measured; unlimited where no limit showed
  caches.L3.ways: "estimate: scaled with the size"
  caches.L3.write: estimate
  coherence: measured
  core: measured
  core.compiler_flags: the native backend's default
  core.fused_multiply_add: the compiler
  core.hardware_threads: hwloc
  core.vector: the compiler
  cores: hwloc
  memory: fitted to streams that read, copy and update
  memory.cores_per_domain: hwloc
  memory.huge_page: the system
  memory.huge_page_fault: measured
  memory.interconnect: estimate
  memory.knee: "estimate: too few cores to show it"
  memory.latency: measured
  memory.nontemporal_cost: measured
  memory.page: the system
  memory.page_fault: measured
  memory.scattered_pages: measured
  memory.size: the system
  memory.total_bandwidth: "estimate: this host's cores do not use it up"
  nodes: hwloc
  runtime: measured
  tlb: measured
  tlb.blocking: estimate
  tlb.first_ways: estimate
  tlb.page: the system
  tlb.ways: estimate
  variation: "measured: long runs against the best short ones"
