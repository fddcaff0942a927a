format: 1
name: hydro2d-like
description: A stand-in for HYDRO2D, with middling sweeps and short loops for each boundary
params: {N: 160, ROWS: 64, STEPS: 500}
setup: place
entry: run
code: |
  typedef double Grid[ROWS + 2][N + 2];
  Grid density, momentum, energy, speed, flux;
  // Each thread touches its own rows first.
  void place(void) {
    #pragma omp parallel for
    for (int j = 0; j < ROWS + 2; j++)
      for (int i = 0; i < N + 2; i++)
        density[j][i] = momentum[j][i] = energy[j][i] = speed[j][i] = flux[j][i] = 1;
  }

  static void transport(Grid f) {
    #pragma omp parallel for
    for (int i = 1; i <= N; i++) f[0][i] = f[1][i];
    #pragma omp parallel for
    for (int i = 1; i <= N; i++) f[ROWS + 1][i] = f[ROWS][i];
    #pragma omp parallel for
    for (int j = 1; j <= ROWS; j++)
      for (int i = 1; i <= N; i++)
        flux[j][i] = speed[j][i] * (f[j][i + 1] - f[j][i - 1]) -
                     (f[j + 1][i] - 2 * f[j][i] + f[j - 1][i]);
    #pragma omp parallel for
    for (int j = 1; j <= ROWS; j++)
      for (int i = 1; i <= N; i++) f[j][i] -= 1e-3 * (flux[j][i] + flux[j][i - 1]);
  }

  void run(void) {
    for (int step = 0; step < STEPS; step++) {
      #pragma omp parallel for
      for (int j = 1; j <= ROWS; j++)
        for (int i = 1; i <= N; i++) speed[j][i] = momentum[j][i] / density[j][i];
      transport(density), transport(momentum), transport(energy);
    }
  }
