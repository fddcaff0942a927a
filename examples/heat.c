/* Heat spreading over a square plate, by Jacobi's method.
 *
 *   loopcast run examples/heat.c --machine xeon-6148 --set threads=8
 *   loopcast run examples/heat.c --set N=2000 --sweep threads=1,2,4,8,16
 */
#include <stdio.h>

#ifndef N
#define N 1000
#endif
#ifndef STEPS
#define STEPS 10
#endif

static double plate[N][N], next[N][N];

static void start(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) plate[i][j] = next[i][j] = i == 0 ? 100.0 : 0.0;
}

static void relax(double from[N][N], double to[N][N]) {
#pragma omp parallel for
  for (int i = 1; i < N - 1; i++)
    for (int j = 1; j < N - 1; j++)
      to[i][j] = 0.25 * (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]);
}

static double mean(void) {
  double sum = 0;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) sum += plate[i][j];
  return sum / N / N;
}

int main(void) {
  start();
  for (int step = 0; step < STEPS; step++) {
    relax(plate, next);
    relax(next, plate);
  }
  printf("mean temperature %g\n", mean());
  return 0;
}
