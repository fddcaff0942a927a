/* Time steps of a wave with absorbing edges. */
#ifndef N
#define N 1400
#endif
#ifndef STEPS
#define STEPS 120
#endif
float now[N][N], next[N][N], speed[N][N];

void kernel(void) {
  for (int step = 0; step < STEPS; step++) {
#pragma omp parallel for
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++) {
        next[i][j] = speed[i][j] * (now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1]);
        if (i < 20 || j < 20 || i >= N - 20 || j >= N - 20) next[i][j] *= 0.9f;
      }
#pragma omp parallel for
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++) now[i][j] = next[i][j] - now[i][j];
  }
}
