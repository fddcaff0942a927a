format: 1
name: sp2-expl
description: A stand-in for the SP-2 study's EXPL, Livermore kernel 18 with the 7 contiguous
params: {N: 1024, STEPS: 1650}
code: |
  double a[N][7], p[N][7], q[N][7], r[N][7], m[N][7], b[N][7], u[N][7], v[N][7], z[N][7];
  #define FORCE(f)                                                                  \
    (a[j][k] * (f[j][k] - f[j + 1][k]) - a[j - 1][k] * (f[j][k] - f[j - 1][k]) -    \
     b[j][k] * (f[j][k] - f[j][k - 1]) + b[j][k + 1] * (f[j][k] - f[j][k + 1]))
  void hydrodynamics(void) {
    const double s = 4.1e-10, t = 3.7e-10;
    for (int step = 0; step < STEPS; step++) {
      for (int j = 1; j < N - 1; j++)
        for (int k = 1; k < 6; k++) {
          a[j][k] = (p[j - 1][k + 1] + q[j - 1][k + 1] - p[j - 1][k] - q[j - 1][k]) *
                    (r[j][k] + r[j - 1][k]) / (m[j - 1][k] + m[j - 1][k + 1]);
          b[j][k] = (p[j - 1][k] + q[j - 1][k] - p[j][k] - q[j][k]) *
                    (r[j][k] + r[j][k - 1]) / (m[j][k] + m[j - 1][k]);
        }
      for (int j = 1; j < N - 1; j++)
        for (int k = 1; k < 6; k++) {
          u[j][k] += s * FORCE(z);
          v[j][k] += s * FORCE(r);
        }
      for (int j = 1; j < N - 1; j++)
        for (int k = 1; k < 6; k++) {
          r[j][k] += t * u[j][k];
          z[j][k] += t * v[j][k];
        }
    }
  }
distribute:
  a: {layout: "BLOCK, *"}
  p: {align: a}
  q: {align: a}
  r: {align: a}
  m: {align: a}
  b: {align: a}
  u: {align: a}
  v: {align: a}
  z: {align: a}
