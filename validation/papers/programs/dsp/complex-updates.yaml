format: 1
name: complex-updates
description: DSPStone's N complex updates, with the parts interleaved
params: {N: 4096}
code: |
  float a[N][2], b[N][2], c[N][2], d[N][2];
  void complex_updates(void) {
    #pragma omp parallel for
    for (int i = 0; i < N; i++) {
      d[i][0] = c[i][0] + a[i][0] * b[i][0] - a[i][1] * b[i][1];
      d[i][1] = c[i][1] + a[i][0] * b[i][1] + a[i][1] * b[i][0];
    }
  }
