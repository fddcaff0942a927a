format: 1
name: gather
description: Reads every element of a table once, in random order
params: {N: 4000000, REPEAT: 3}
code: |
  int order[N];
  double table[N], output[N];
  void gather(void) {
    for (int r = 0; r < REPEAT; r++) {
      #pragma omp parallel for
      for (long i = 0; i < N; i++)
        output[i] = table[order[i]];
    }
  }
arrays:
  order: {values: permutation}
