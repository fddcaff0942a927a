format: 1
name: tiling
description: >
  Fixed and adaptive tile sizes for 100 products of 512 x 512 floats on four processors, after
  Voss and Eigenmann, "Dynamically Adaptive Parallel Programs".
workload: programs/product.yaml
set: {threads: 4, fidelity: sampled}
sweep:
  machine: [ultra-enterprise, sparcstation20]
  tile: [none, 256, 128, 64, 32, 16, k-ary, iterative, predicted]
