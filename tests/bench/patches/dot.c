/* Dot products of short vectors. */
#include <stdio.h>
#define N 2048
float x[N], y[N], dots[200000];
int main(void) {
  for (int i = 0; i < N; i++) x[i] = y[i] = i % 3;
  for (int step = 0; step < 200000; step++) {
    float sum = step % 2;
    for (int i = 0; i < N; i++) sum += x[i] * y[i];
    dots[step] = sum;
  }
  printf("%g\n", dots[9]);
}
