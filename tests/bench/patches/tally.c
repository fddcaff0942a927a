/* A count behind a critical section. */
#include <stdio.h>
int main(void) {
  long all = 0;
#pragma omp parallel for
  for (long i = 0; i < 10000000; i++) {
    const long bits = (i * i) % 1009;
#pragma omp critical
    all += bits;
  }
  printf("%ld\n", all);
}
