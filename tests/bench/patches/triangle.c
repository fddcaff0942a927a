/* Rows of growing length, dealt in two blocks. */
#include <math.h>
#include <stdio.h>
#define N 14000
double near[N];
int main(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    for (int j = 0; j < i; j++) near[i] += exp(-1e-4 * (i - j));
  printf("%g\n", near[99]);
}
