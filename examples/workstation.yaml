# A machine. Whatever it does not say comes from the machine that it extends.
#
#   loopcast run examples/heat.c --machine examples/workstation.yaml --set threads=8
#   loopcast show examples/workstation.yaml
format: 1
name: workstation
description: An imaginary eight-core desktop with a shared third cache level
extends: generic
cores: 8
core: {clock: 3.6 GHz}
caches:
  L1: {size: 48 KiB, ways: 12, latency: 5 cycles}
  L3: {size: 24 MiB, ways: 12, line: 64 B, shared_by: 8, latency: 50 cycles}
