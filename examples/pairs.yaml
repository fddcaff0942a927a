# A workload: a kernel with no main, and its parameters.
#
#   loopcast run examples/pairs.yaml --set threads=8
format: 1
name: pairs
description: Potential energy of N charges on a line; row i has i pairs, so the work is uneven
params: {N: 2000}
code: |
  #include <math.h>

  double x[N], charge[N], energy[N];

  void pairs(void) {
    #pragma omp parallel for
    for (int i = 0; i < N; i++) {
      double sum = 0;
      for (int j = 0; j < i; j++)
        sum += charge[j] / fabs(x[i] - x[j]);
      energy[i] = charge[i] * sum;
    }
  }
