format: 1
name: hdr-cluster
description: 800 nodes of two AMD EPYC 7763 (Zen 3, 64 cores each) on an InfiniBand HDR fat tree
extends: epyc-7452
nodes: 800
cores: 128
core:
  clock: 2.45 GHz
  issue_width: 6
  window: 256
  integer_divide: {per_cycle: 1/6, latency: 12 cycles}
  outstanding_misses: 24
caches:
  L3: {size: 32 MiB, latency: 48 cycles, shared_by: 8}
memory:
  cores_per_domain: 16
  latency: 105 ns
  bandwidth: 31 GB/s
  total_bandwidth: 45 GB/s
  core_write_cost: 0.43
  domain_write_cost: 1
  knee: 8
  interconnect: {hop_latency: 110 ns, bandwidth: 128 GB/s}
coherence: {transfer: 60 ns, invalidate: 45 ns}
runtime:
  fork_join: {1: 250 ns, 2: 400 ns, 8: 600 ns, 64: 4 us, 128: 8 us}
  barrier: {1: 20 ns, 2: 150 ns, 8: 300 ns, 64: 2 us, 128: 4 us}
network:
  topology: fat-tree
  ports: 40
  latency: 1.2 us
  hop_latency: 130 ns
  bandwidth: 24 GB/s
  send_overhead: 200 ns
  receive_overhead: 200 ns
  eager_limit: 8 KiB
  node: {latency: 350 ns, bandwidth: 15 GB/s}
sources:
  nodes: "estimate: the largest non-blocking tree of two levels of 40-port switches"
  cores: &lumi LUMI's user guide, docs/hardware/lumic.md
  core: &estimate estimate
  core.clock: *lumi
  caches: *lumi
  caches.L3.latency: *estimate
  memory: *estimate
  memory.cores_per_domain: *lumi
  memory.total_bandwidth: "estimate: 88% of the peak in LUMI's user guide"
  memory.interconnect.bandwidth: LUMI's user guide (the peak)
  coherence: *estimate
  runtime: *estimate
  network: *estimate
  network.latency: &azure Azure's documentation of HBv3 performance
  network.bandwidth: *azure
