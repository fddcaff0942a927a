format: 1
name: fir
description: DSPStone's filter of N taps, shifting its samples into a second array
params: {N: 4096}
code: |
  float h[N], x[N], shifted[N + 1];
  float fir(void) {
    float y = 0;
    #pragma omp parallel for reduction(+ : y)
    for (int i = 0; i < N; i++) {
      y += h[i] * x[i];
      shifted[i + 1] = x[i];
    }
    return y;
  }
