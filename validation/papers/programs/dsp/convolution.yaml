format: 1
name: convolution
description: DSPStone's convolution, which gives one output
params: {N: 4096}
code: |
  float x[N], h[N];
  float convolution(void) {
    float y = 0;
    #pragma omp parallel for reduction(+ : y)
    for (int i = 0; i < N; i++) y += x[i] * h[N - 1 - i];
    return y;
  }
