/* Time steps of a stencil that wraps round. */
#ifndef N
#define N 1200
#endif
#ifndef STEPS
#define STEPS 200
#endif
double u[2][N][N];

void kernel(void) {
  for (int step = 0; step < STEPS; step++) {
    int from = step % 2, to = 1 - from;
#pragma omp parallel for
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++)
        u[to][i][j] = u[from][(i + N - 1) % N][j] + u[from][(i + 1) % N][j] +
                      u[from][i][(j + N - 1) % N] + u[from][i][(j + 1) % N];
  }
}
