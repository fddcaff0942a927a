/* Sums a matrix by rows, then by columns. The same additions take very different times, above all
 * when a row's length is a power of two and a column falls into a few cache sets.
 *
 *   loopcast run examples/columns.c
 *   loopcast run examples/columns.c --sweep COLUMNS=1000,1024,1032
 */
#include <stdio.h>
#include <stdlib.h>

#define ROWS 1000
#ifndef COLUMNS
#define COLUMNS 1024
#endif

static double sum_by_rows(const double *matrix, int rows, int columns) {
  double sum = 0;
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) sum += matrix[i * columns + j];
  return sum;
}

static double sum_by_columns(const double *matrix, int rows, int columns) {
  double sum = 0;
  for (int j = 0; j < columns; j++)
    for (int i = 0; i < rows; i++) sum += matrix[i * columns + j];
  return sum;
}

int main(void) {
  double *matrix = malloc(sizeof(double) * ROWS * COLUMNS);
  for (int k = 0; k < ROWS * COLUMNS; k++) matrix[k] = 0.5 * k;
  printf("%g\n", sum_by_rows(matrix, ROWS, COLUMNS));
  printf("%g\n", sum_by_columns(matrix, ROWS, COLUMNS));
  free(matrix);
  return 0;
}
