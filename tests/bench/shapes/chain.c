/* The cheapest order of a chain of products, by dynamic programming. */
#ifndef N
#define N 1500
#endif
double cost[N][N], size[N + 1];

void kernel(void) {
  for (int length = 1; length < N; length++) {
#pragma omp parallel for
    for (int i = 0; i < N - length; i++) {
      int j = i + length;
      double best = 1e300;
      for (int k = i; k < j; k++) {
        double one = cost[i][k] + cost[k + 1][j] + size[i] * size[k + 1] * size[j + 1];
        best = one < best ? one : best;
      }
      cost[i][j] = best;
    }
  }
}
