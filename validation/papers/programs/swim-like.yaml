format: 1
name: swim-like
description: A stand-in for SWIM, with three sweeps and six short loops along their edges
params: {N: 256, STEPS: 900}
setup: place
entry: run
code: |
  typedef float Grid[N + 1][N + 1];
  Grid u, v, p, un, vn, pn, uo, vo, po, cu, cv, z, h;
  // Each thread touches its own rows first.
  void place(void) {
    #pragma omp parallel for
    for (int j = 0; j < N + 1; j++)
      for (int i = 0; i < N + 1; i++)
        u[j][i] = v[j][i] = p[j][i] = un[j][i] = vn[j][i] = pn[j][i] =
            uo[j][i] = vo[j][i] = po[j][i] =
            cu[j][i] = cv[j][i] = z[j][i] = h[j][i] = 1;
  }

  static void fluxes(void) {
    #pragma omp parallel for
    for (int j = 0; j < N; j++)
      for (int i = 0; i < N; i++) {
        cu[j][i + 1] = 0.5f * (p[j][i + 1] + p[j][i]) * u[j][i + 1];
        cv[j + 1][i] = 0.5f * (p[j + 1][i] + p[j][i]) * v[j + 1][i];
        z[j + 1][i + 1] = (1e-4f * (v[j + 1][i + 1] - v[j + 1][i]) -
                           1e-4f * (u[j + 1][i + 1] - u[j][i + 1])) /
                          (p[j][i] + p[j][i + 1] + p[j + 1][i] + p[j + 1][i + 1]);
        h[j][i] = p[j][i] + 0.25f * (u[j][i + 1] * u[j][i + 1] + u[j][i] * u[j][i] +
                                     v[j + 1][i] * v[j + 1][i] + v[j][i] * v[j][i]);
      }
    #pragma omp parallel for
    for (int j = 0; j < N; j++) {
      cu[j][0] = cu[j][N], cv[j + 1][N] = cv[j + 1][0];
      z[j + 1][0] = z[j + 1][N], h[j][N] = h[j][0];
    }
    #pragma omp parallel for
    for (int i = 0; i < N; i++) {
      cu[N][i + 1] = cu[0][i + 1], cv[0][i] = cv[N][i];
      z[0][i + 1] = z[N][i + 1], h[N][i] = h[0][i];
    }
  }

  static void advance(void) {
    #pragma omp parallel for
    for (int j = 0; j < N; j++)
      for (int i = 0; i < N; i++) {
        un[j][i + 1] = uo[j][i + 1] - 1e-3f * (h[j][i + 1] - h[j][i]) +
                       5 * (z[j + 1][i + 1] + z[j][i + 1]) *
                           (cv[j][i] + cv[j][i + 1] + cv[j + 1][i] + cv[j + 1][i + 1]);
        vn[j + 1][i] = vo[j + 1][i] - 1e-3f * (h[j + 1][i] - h[j][i]) -
                       5 * (z[j + 1][i + 1] + z[j + 1][i]) *
                           (cu[j][i] + cu[j][i + 1] + cu[j + 1][i] + cu[j + 1][i + 1]);
        pn[j][i] = po[j][i] - 1e-3f * (cu[j][i + 1] - cu[j][i]) - 1e-3f * (cv[j + 1][i] - cv[j][i]);
      }
    #pragma omp parallel for
    for (int j = 0; j < N; j++)
      un[j][0] = un[j][N], vn[j + 1][N] = vn[j + 1][0], pn[j][N] = pn[j][0];
    #pragma omp parallel for
    for (int i = 0; i < N; i++)
      un[N][i + 1] = un[0][i + 1], vn[0][i] = vn[N][i], pn[N][i] = pn[0][i];
  }

  static void smooth(void) {
    #pragma omp parallel for
    for (int j = 0; j < N; j++)
      for (int i = 0; i < N; i++) {
        uo[j][i] = u[j][i] + 1e-3f * (un[j][i] - 2 * u[j][i] + uo[j][i]);
        vo[j][i] = v[j][i] + 1e-3f * (vn[j][i] - 2 * v[j][i] + vo[j][i]);
        po[j][i] = p[j][i] + 1e-3f * (pn[j][i] - 2 * p[j][i] + po[j][i]);
        u[j][i] = un[j][i], v[j][i] = vn[j][i], p[j][i] = pn[j][i];
      }
    #pragma omp parallel for
    for (int j = 0; j < N; j++) {
      uo[j][N] = uo[j][0], vo[j][N] = vo[j][0], po[j][N] = po[j][0];
      u[j][N] = u[j][0], v[j][N] = v[j][0], p[j][N] = p[j][0];
    }
    #pragma omp parallel for
    for (int i = 0; i < N; i++) {
      uo[N][i] = uo[0][i], vo[N][i] = vo[0][i], po[N][i] = po[0][i];
      u[N][i] = u[0][i], v[N][i] = v[0][i], p[N][i] = p[0][i];
    }
  }

  void run(void) {
    for (int step = 0; step < STEPS; step++) fluxes(), advance(), smooth();
  }
