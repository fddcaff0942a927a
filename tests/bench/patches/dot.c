/* Dot products of short vectors, each of which changes the next. */
#include <stdio.h>
#define N 2048
float x[N], y[N];
int main(void) {
  for (int i = 0; i < N; i++) x[i] = y[i] = i % 3;
  for (int step = 0; step < 200000; step++) {
    float sum = 0;
    for (int i = 0; i < N; i++) sum += x[i] * y[i];
    x[step % N] = (int)sum % 3;
  }
  printf("%g\n", x[9]);
}
