// A whole program: allocated and local arrays, a convergence test, and a printed result.
#include <stdio.h>
#include <stdlib.h>

#define N 40

int main(void) {
  int n = N, steps = 0;
  double (*grid)[N] = malloc(n * sizeof *grid);
  double *sums = calloc(n, sizeof(double));
  double next[N][N], total = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) grid[i][j] = next[i][j] = i * i + j;
  while (steps++ < 5 && grid[n - 1][1] > 0) {
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++)
      for (int j = 0; j < n; j++) next[i][j] = 0.5 * (grid[i - 1][j] + grid[i + 1][j]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 0; j < n; j++) grid[i][j] = next[i][j];
  }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) sums[i] += grid[i][j];
  for (int i = 0; i < n; i++) total += sums[i];
  printf("%f\n", total);
  free(grid);
  free(sums);
  return 0;
}
