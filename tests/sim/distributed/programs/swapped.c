// Jacobi as C89 programs have it: flat blocks from a wrapper of malloc, behind swapped pointers.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STEPS 5

int n;
double *now, *next;

static double *allocate(int count) {
  double *block = (double *)malloc(count * sizeof(double));
  if (block == NULL) exit(1);
  return block;
}

static void swap(double **a, double **b) {
  double *old = *a;
  *a = *b;
  *b = old;
}

static void add_squares(const double *grid, double *sum) {
  int i;
  for (i = 0; i < n * n; i++) *sum += grid[i] * grid[i];
}

int main(void) {
  int i, j, step, above, below;
  double sum = 0;
  n = 16;
  now = allocate(n * n);
  next = allocate(n * n);
  if (!now || !next) return 1;
  for (i = 0; i < n * n; i++) now[i] = 64 * (i % 7);
  memcpy(next, now, n * n * sizeof(double));
  for (step = 1; step <= STEPS; step++) {
    for (i = 1; i < n - 1; i++) {
      above = i - 1;
      below = i + 1;
      for (j = 1; j < n - 1; j++)
        next[i * n + j] =
            0.25 * (now[above * n + j] + now[below * n + j] + now[i * n + j - 1] + now[i * n + j + 1]);
    }
    swap(&now, &next);
    if (step % 100 == 0) printf("step %d\n", step);
  }
  add_squares(now, &sum);
  free(now);
  free(next);
  return (int)sum;
}
