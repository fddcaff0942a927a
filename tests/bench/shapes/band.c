/* Elimination in a band matrix. */
#ifndef N
#define N 400000
#endif
#ifndef W
#define W 40
#endif
double a[N + W][2 * W + 1];

void kernel(void) {
  for (int k = 0; k < N; k++)
    for (int i = 1; i <= W; i++) {
      double factor = a[k + i][W - i] / a[k][W];
      for (int j = 1; j <= W; j++) a[k + i][W - i + j] -= factor * a[k][W + j];
    }
}
