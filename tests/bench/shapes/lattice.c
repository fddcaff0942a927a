/* Time steps of a lattice with nine values in each cell. */
#ifndef N
#define N 700
#endif
#ifndef STEPS
#define STEPS 120
#endif
double f[N][N][9], share[9];

void kernel(void) {
  for (int step = 0; step < STEPS; step++) {
#pragma omp parallel for
    for (int y = 0; y < N; y++)
      for (int x = 0; x < N; x++) {
        double density = 0;
        for (int q = 0; q < 9; q++) density += f[y][x][q];
        for (int q = 0; q < 9; q++) f[y][x][q] += share[q] * density;
      }
  }
}
