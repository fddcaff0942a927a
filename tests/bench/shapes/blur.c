/* A blur of colour pixels that clamps its subscripts at the edges. */
#ifndef N
#define N 4200
#endif
#define CLAMP(i) ((i) < 0 ? 0 : (i) >= N ? N - 1 : (i))
unsigned char in[N][N][3], out[N][N][3];

void kernel(void) {
#pragma omp parallel for
  for (int y = 0; y < N; y++)
    for (int x = 0; x < N; x++)
      for (int colour = 0; colour < 3; colour++) {
        int sum = 0;
        for (int v = -2; v <= 2; v++)
          for (int u = -2; u <= 2; u++) sum += in[CLAMP(y + v)][CLAMP(x + u)][colour];
        out[y][x][colour] = sum / 25;
      }
}
