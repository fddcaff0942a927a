format: 1
name: fir2dim
description: DSPStone's 3 x 3 filter, on an image of N x N
params: {N: 64}
code: |
  float padded[N + 2][N + 2], k[3][3], out[N][N];
  void fir2dim(void) {
    #pragma omp parallel for
    for (int r = 0; r < N; r++)
      for (int c = 0; c < N; c++) {
        float sum = 0;
        for (int j = 0; j < 3; j++) sum += k[0][j] * padded[r][c + j];
        for (int j = 0; j < 3; j++) sum += k[1][j] * padded[r + 1][c + j];
        for (int j = 0; j < 3; j++) sum += k[2][j] * padded[r + 2][c + j];
        out[r][c] = sum;
      }
  }
