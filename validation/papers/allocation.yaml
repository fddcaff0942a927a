# loopcast learn validation/papers/allocation.yaml
format: 1
name: allocation
description: >
  Thread allocation on 12 DSP kernels, after Long, Fursin and Franke, "A Cost-Aware Parallel
  Workload Allocation Approach based on Machine Learning Techniques". As there, sizes and thread
  counts are powers of two, and each loop makes its own threads.
set: {pool: per-loop, fidelity: sampled}
sweep:
  machine: [xeon-2005, origin2000]
  threads: [1, 2, 4, 8, 16, 32]
cases:
  - {workload: programs/dsp/real-updates.yaml, N: 256}
  - {workload: programs/dsp/real-updates.yaml, N: 1024}
  - {workload: programs/dsp/real-updates.yaml, N: 4096}
  - {workload: programs/dsp/real-updates.yaml, N: 16384}
  - {workload: programs/dsp/real-updates.yaml, N: 65536}
  - {workload: programs/dsp/real-updates.yaml, N: 262144}
  - {workload: programs/dsp/real-updates.yaml, N: 1048576}
  - {workload: programs/dsp/complex-updates.yaml, N: 512}
  - {workload: programs/dsp/complex-updates.yaml, N: 2048}
  - {workload: programs/dsp/complex-updates.yaml, N: 8192}
  - {workload: programs/dsp/complex-updates.yaml, N: 32768}
  - {workload: programs/dsp/complex-updates.yaml, N: 131072}
  - {workload: programs/dsp/complex-updates.yaml, N: 524288}
  - {workload: programs/dsp/complex-updates.yaml, N: 2097152}
  - {workload: programs/dsp/complex-multiply.yaml, N: 256}
  - {workload: programs/dsp/complex-multiply.yaml, N: 1024}
  - {workload: programs/dsp/complex-multiply.yaml, N: 4096}
  - {workload: programs/dsp/complex-multiply.yaml, N: 16384}
  - {workload: programs/dsp/complex-multiply.yaml, N: 65536}
  - {workload: programs/dsp/complex-multiply.yaml, N: 262144}
  - {workload: programs/dsp/complex-multiply.yaml, N: 1048576}
  - {workload: programs/dsp/dot-product.yaml, N: 512}
  - {workload: programs/dsp/dot-product.yaml, N: 2048}
  - {workload: programs/dsp/dot-product.yaml, N: 8192}
  - {workload: programs/dsp/dot-product.yaml, N: 32768}
  - {workload: programs/dsp/dot-product.yaml, N: 131072}
  - {workload: programs/dsp/dot-product.yaml, N: 524288}
  - {workload: programs/dsp/dot-product.yaml, N: 2097152}
  - {workload: programs/dsp/convolution.yaml, N: 256}
  - {workload: programs/dsp/convolution.yaml, N: 1024}
  - {workload: programs/dsp/convolution.yaml, N: 4096}
  - {workload: programs/dsp/convolution.yaml, N: 16384}
  - {workload: programs/dsp/convolution.yaml, N: 65536}
  - {workload: programs/dsp/convolution.yaml, N: 262144}
  - {workload: programs/dsp/convolution.yaml, N: 1048576}
  - {workload: programs/dsp/fir.yaml, N: 512}
  - {workload: programs/dsp/fir.yaml, N: 2048}
  - {workload: programs/dsp/fir.yaml, N: 8192}
  - {workload: programs/dsp/fir.yaml, N: 32768}
  - {workload: programs/dsp/fir.yaml, N: 131072}
  - {workload: programs/dsp/fir.yaml, N: 524288}
  - {workload: programs/dsp/fir.yaml, N: 2097152}
  - {workload: programs/dsp/lms.yaml, N: 256}
  - {workload: programs/dsp/lms.yaml, N: 1024}
  - {workload: programs/dsp/lms.yaml, N: 4096}
  - {workload: programs/dsp/lms.yaml, N: 16384}
  - {workload: programs/dsp/lms.yaml, N: 65536}
  - {workload: programs/dsp/lms.yaml, N: 262144}
  - {workload: programs/dsp/lms.yaml, N: 1048576}
  - {workload: programs/dsp/biquad.yaml, N: 64}
  - {workload: programs/dsp/biquad.yaml, N: 256}
  - {workload: programs/dsp/biquad.yaml, N: 1024}
  - {workload: programs/dsp/biquad.yaml, N: 4096}
  - {workload: programs/dsp/biquad.yaml, N: 16384}
  - {workload: programs/dsp/biquad.yaml, N: 65536}
  - {workload: programs/dsp/biquad.yaml, N: 262144}
  - {workload: programs/dsp/fir2dim.yaml, N: 16}
  - {workload: programs/dsp/fir2dim.yaml, N: 32}
  - {workload: programs/dsp/fir2dim.yaml, N: 64}
  - {workload: programs/dsp/fir2dim.yaml, N: 128}
  - {workload: programs/dsp/fir2dim.yaml, N: 512}
  - {workload: programs/dsp/matrix-vector.yaml, N: 32}
  - {workload: programs/dsp/matrix-vector.yaml, N: 64}
  - {workload: programs/dsp/matrix-vector.yaml, N: 128}
  - {workload: programs/dsp/matrix-vector.yaml, N: 256}
  - {workload: programs/dsp/matrix-vector.yaml, N: 1024}
  - {workload: programs/dsp/matrix1.yaml, N: 8}
  - {workload: programs/dsp/matrix1.yaml, N: 16}
  - {workload: programs/dsp/matrix1.yaml, N: 32}
  - {workload: programs/dsp/matrix1.yaml, N: 64}
  - {workload: programs/dsp/matrix1.yaml, N: 128}
  - {workload: programs/dsp/matrix2.yaml, N: 8}
  - {workload: programs/dsp/matrix2.yaml, N: 16}
  - {workload: programs/dsp/matrix2.yaml, N: 32}
  - {workload: programs/dsp/matrix2.yaml, N: 64}
  - {workload: programs/dsp/matrix2.yaml, N: 128}
