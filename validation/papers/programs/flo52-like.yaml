format: 1
name: flo52-like
description: A stand-in for FLO52, with four stages on a small grid and only its rows shared out
params: {N: 40, ROWS: 8, STEPS: 500}
code: |
  typedef double Grid[ROWS + 2][N + 2];
  Grid w, old, flux, pressure;

  void run(void) {
    for (int step = 0; step < STEPS; step++) {
      #pragma omp parallel for
      for (int j = 1; j <= ROWS; j++)
        for (int i = 1; i <= N; i++) old[j][i] = w[j][i];
      for (int stage = 4; stage >= 1; stage--) {
        #pragma omp parallel for
        for (int j = 1; j <= ROWS; j++)
          for (int i = 1; i <= N; i++) pressure[j][i] = 0.4 * (w[j][i] - 0.01 * w[j][i] * w[j][i]);
        #pragma omp parallel for
        for (int j = 1; j <= ROWS; j++) pressure[j][0] = pressure[j][N];
        #pragma omp parallel for
        for (int j = 1; j <= ROWS; j++)
          for (int i = 1; i <= N; i++)
            flux[j][i] = 2 * pressure[j][i] - pressure[j][i - 1] - pressure[j - 1][i];
        #pragma omp parallel for
        for (int j = 1; j <= ROWS; j++)
          for (int i = 1; i <= N; i++) w[j][i] = old[j][i] - 0.1 / stage * flux[j][i];
      }
    }
  }
