format: 1
name: fir
description: A filter that gives each output as a weighted sum of the next TAPS samples
params: {N: 100000, TAPS: 64, REPEAT: 15}
code: |
  float samples[N + TAPS], weight[TAPS], output[N];
  void fir(void) {
    for (int r = 0; r < REPEAT; r++) {
      #pragma omp parallel for
      for (long i = 0; i < N; i++) {
        float sum = 0;
        for (int t = 0; t < TAPS; t++)
          sum += weight[t] * samples[i + t];
        output[i] = sum;
      }
    }
  }
