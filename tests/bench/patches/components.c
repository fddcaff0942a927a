/* Three components for two threads. */
#include <math.h>
#include <stdio.h>
#define N 20000
double wave[3][N];
int main(void) {
  for (int step = 0; step < 1000; step++)
#pragma omp parallel for
    for (int c = 0; c < 3; c++)
      for (int i = 0; i < N; i++) wave[c][i] = sin(0.001 * (i + c + step));
  printf("%g\n", wave[1][9]);
}
