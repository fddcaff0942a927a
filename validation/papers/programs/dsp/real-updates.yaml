format: 1
name: real-updates
description: DSPStone's N real updates
params: {N: 4096}
code: |
  float a[N], b[N], c[N], d[N];
  void real_updates(void) {
    #pragma omp parallel for
    for (int i = 0; i < N; i++) d[i] = c[i] + a[i] * b[i];
  }
