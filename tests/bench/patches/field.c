/* A field that is updated column by column. */
#include <stdio.h>
#define N 3000
static double u[N][N], v[N][N];
int main(void) {
  for (int step = 0; step < 6; step++)
    for (int j = 0; j < N; j++)
      for (int i = 0; i < N; i++) u[i][j] = 0.5 * u[i][j] + v[i][j] + i;
  printf("%g\n", u[5][7]);
}
