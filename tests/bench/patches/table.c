/* A table that one thread fills. */
#include <math.h>
#include <stdio.h>
#define N 400000
double table[N];
int main(void) {
  for (int step = 0; step < 100; step++) {
    table[0] = step;
    for (int i = 1; i < N; i++) table[i] = log(i + step);
  }
  printf("%g\n", table[99]);
}
