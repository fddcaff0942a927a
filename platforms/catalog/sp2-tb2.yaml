format: 1
name: sp2-tb2
description: IBM SP-2, the same nodes on the older High Performance Switch (TB2)
extends: sp2
network: {latency: 50 us, bandwidth: 35 MB/s}
sources:
  network: www.cac.cornell.edu/~slantz/what_is_sp2.html
