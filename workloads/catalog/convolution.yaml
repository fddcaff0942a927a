format: 1
name: convolution
description: Applies a 3 x 3 mask to an image of floats
params: {N: 1500, REPEAT: 10}
code: |
  float image[N + 2][N + 2], mask[3][3], result[N][N];
  void convolution(void) {
    for (int r = 0; r < REPEAT; r++) {
      #pragma omp parallel for
      for (int y = 0; y < N; y++)
        for (int x = 0; x < N; x++) {
          float sum = 0;
          for (int dy = 0; dy < 3; dy++)
            for (int dx = 0; dx < 3; dx++)
              sum += mask[dy][dx] * image[y + dy][x + dx];
          result[y][x] = sum;
        }
    }
  }
