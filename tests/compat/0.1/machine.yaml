format: 1
name: stored-node
extends: generic
nodes: 4
cores: 4
core: {clock: 2.4GHz, divide: {per_cycle: 1/5}}
caches:
  L1: {size: 16 kB, ways: 4, line: 32 B, latency: 3 cycles}
  L2: null
  LLC: {size: 1 MiB, ways: full, line: 128, latency: 12 ns, shared_by: all, bandwidth: 16 B/cycle}
tlb: {entries: 64, miss: 20 ns}
runtime: {barrier: {2: 300 ns, 4: 1 us}}
network: {topology: hypercube, latency: 2 us, bandwidth: 100 Gb/s, sizes: {4 KiB: {latency: 3 us}}}
sources: {caches.L1: a data sheet}
