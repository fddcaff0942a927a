/* Red-black relaxation. */
#ifndef N
#define N 1500
#endif
#ifndef STEPS
#define STEPS 150
#endif
double u[N][N], f[N][N];

void kernel(void) {
  for (int step = 0; step < STEPS; step++)
    for (int colour = 0; colour < 2; colour++) {
#pragma omp parallel for
      for (int i = 1; i < N - 1; i++)
        for (int j = 1 + (i + colour) % 2; j < N - 1; j += 2)
          u[i][j] = (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] + f[i][j]) / 4;
    }
}
