/* A volume whose slowest index runs innermost. */
#include <stdio.h>
#define N 240
static float cell[N][N][N];
int main(void) {
  for (int pass = 0; pass < 6; pass++)
    for (int x = 0; x < N; x++)
      for (int y = 0; y < N; y++)
        for (int z = 0; z < N; z++) cell[z][y][x] += pass + y;
  printf("%g\n", cell[1][2][3]);
}
