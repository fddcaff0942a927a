/* A contraction of two tensors over two indices. */
#ifndef N
#define N 170
#endif
double r[N][N], s[N][N][N], t[N][N][N];

void kernel(void) {
#pragma omp parallel for
  for (int a = 0; a < N; a++)
    for (int b = 0; b < N; b++)
      for (int c = 0; c < N; c++)
        for (int d = 0; d < N; d++) r[a][b] += s[a][c][d] * t[d][c][b];
}
