format: 1
name: lms
description: DSPStone's adaptive filter, a sum and then an update of the weights
params: {N: 4096}
code: |
  float h[N], x[N];
  void lms(float wanted, float rate) {
    float y = 0;
    #pragma omp parallel
    {
      #pragma omp for reduction(+ : y)
      for (int i = 0; i < N; i++) y += h[i] * x[i];
      const float error = rate * (wanted - y);
      #pragma omp for nowait
      for (int i = 0; i < N; i++) h[i] += error * x[i];
    }
  }
