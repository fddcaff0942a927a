format: 1
name: histogram
description: Adds weights into random bins, with a copy of the bins for each thread
params: {N: 4000000, BINS: 1000, REPEAT: 10}
code: |
  int bin[N];
  double weight[N], total[BINS];
  void histogram(void) {
    for (int r = 0; r < REPEAT; r++) {
      #pragma omp parallel for reduction(+ : total[0:BINS])
      for (long i = 0; i < N; i++)
        total[bin[i]] += weight[i];
    }
  }
arrays:
  bin: {values: {random: [0, BINS - 1]}}
