format: 1
name: heat3d
description: Heat flow in a cube by a seven-point stencil; a step is two sweeps
params: {N: 120, STEPS: 15}
code: |
  double U[N][N][N], V[N][N][N];
  void heat3d(void) {
    for (int step = 0; step < STEPS; step++) {
      #pragma omp parallel for
      for (int z = 1; z < N - 1; z++)
        for (int y = 1; y < N - 1; y++)
          for (int x = 1; x < N - 1; x++)
            V[z][y][x] = 0.25 * U[z][y][x] +
                         0.125 * (U[z - 1][y][x] + U[z + 1][y][x] + U[z][y - 1][x] +
                                  U[z][y + 1][x] + U[z][y][x - 1] + U[z][y][x + 1]);
      #pragma omp parallel for
      for (int z = 1; z < N - 1; z++)
        for (int y = 1; y < N - 1; y++)
          for (int x = 1; x < N - 1; x++)
            U[z][y][x] = 0.25 * V[z][y][x] +
                         0.125 * (V[z - 1][y][x] + V[z + 1][y][x] + V[z][y - 1][x] +
                                  V[z][y + 1][x] + V[z][y][x - 1] + V[z][y][x + 1]);
    }
  }
distribute:
  U: {layout: "BLOCK, *, *"}
  V: {align: U}
