/* Three passes over the same vectors in each step. */
#include <stdio.h>
#define N 12000000
static double x[N], y[N];
int main(void) {
  for (int step = 0; step < 20; step++) {
    for (int i = 0; i < N; i++) x[i] = 0.5 * x[i] + y[i];
    for (int i = 0; i < N; i++) y[i] = 0.25 * x[i] + 1;
    for (int i = 0; i < N; i++) x[i] -= 0.125 * y[i];
  }
  printf("%g\n", x[9]);
}
