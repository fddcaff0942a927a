format: 1
name: complex-multiply
description: DSPStone's complex product, of N pairs
params: {N: 4096}
code: |
  float a_real[N], a_imaginary[N], b_real[N], b_imaginary[N], c_real[N], c_imaginary[N];
  void complex_multiply(void) {
    #pragma omp parallel for
    for (int i = 0; i < N; i++) {
      c_real[i] = a_real[i] * b_real[i] - a_imaginary[i] * b_imaginary[i];
      c_imaginary[i] = a_real[i] * b_imaginary[i] + a_imaginary[i] * b_real[i];
    }
  }
