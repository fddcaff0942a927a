/* Sums the roots of N numbers, as often as the standard input says, and scales the sum. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  int passes = 0;
  if (argc != 2 || scanf("%d", &passes) != 1) return 1;
  const int n = atoi(argv[1]);
  double* squares = malloc(n * sizeof *squares);
  for (int i = 0; i < n; i++) squares[i] = (double)i * i;
  double sum = 0;
  for (int pass = 0; pass < passes; pass++) {
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++) sum += sqrt(squares[i]);
  }
  printf("sum %.0f\n", sum * atoi(getenv("SCALE")));
}
