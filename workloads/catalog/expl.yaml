format: 1
name: expl
description: Explicit hydrodynamics on nine arrays of 7 x N, after Livermore kernel 18
params: {N: 20000, STEPS: 100}
code: |
  double a[7][N], p[7][N], q[7][N], r[7][N], m[7][N], b[7][N], u[7][N], v[7][N], z[7][N];
  #define FORCE(f)                                                                  \
    (a[k][j] * (f[k][j] - f[k][j + 1]) - a[k][j - 1] * (f[k][j] - f[k][j - 1]) -    \
     b[k][j] * (f[k][j] - f[k - 1][j]) + b[k + 1][j] * (f[k][j] - f[k + 1][j]))
  void hydrodynamics(void) {
    const double s = 4.1e-10, t = 3.7e-10;  // So short that arbitrary data stay finite.
    for (int step = 0; step < STEPS; step++) {
      for (int k = 1; k < 6; k++) {
        #pragma omp parallel for
        for (int j = 1; j < N - 1; j++) {
          a[k][j] = (p[k + 1][j - 1] + q[k + 1][j - 1] - p[k][j - 1] - q[k][j - 1]) *
                    (r[k][j] + r[k][j - 1]) / (m[k][j - 1] + m[k + 1][j - 1]);
          b[k][j] = (p[k][j - 1] + q[k][j - 1] - p[k][j] - q[k][j]) *
                    (r[k][j] + r[k - 1][j]) / (m[k][j] + m[k][j - 1]);
        }
      }
      for (int k = 1; k < 6; k++) {
        #pragma omp parallel for
        for (int j = 1; j < N - 1; j++) {
          u[k][j] += s * FORCE(z);
          v[k][j] += s * FORCE(r);
        }
      }
      for (int k = 1; k < 6; k++) {
        #pragma omp parallel for
        for (int j = 1; j < N - 1; j++) {
          r[k][j] += t * u[k][j];
          z[k][j] += t * v[k][j];
        }
      }
    }
  }
distribute:
  a: {layout: "*, BLOCK"}
  p: {align: a}
  q: {align: a}
  r: {align: a}
  m: {align: a}
  b: {align: a}
  u: {align: a}
  v: {align: a}
  z: {align: a}
