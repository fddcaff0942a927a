format: 1
name: tomcatv-like
description: A stand-in for TOMCATV, whose solver can share out only its inner loops
params: {N: 129, STEPS: 750}
setup: place
entry: run
code: |
  #include <math.h>
  typedef double Grid[N][N];
  Grid x, y, rx, ry, aa, dd, d;
  double largest;
  // Each thread touches its own rows first.
  void place(void) {
    #pragma omp parallel for
    for (int j = 0; j < N; j++)
      for (int i = 0; i < N; i++)
        x[j][i] = y[j][i] = rx[j][i] = ry[j][i] = aa[j][i] = dd[j][i] = d[j][i] = 1;
  }

  #define ALONG(f) (f[j][i + 1] - f[j][i - 1])
  #define ACROSS(f) (f[j + 1][i] - f[j - 1][i])
  #define RESIDUAL(f) (a * (f[j][i + 1] - 2 * f[j][i] + f[j][i - 1]) + \
                       b * (f[j + 1][i] - 2 * f[j][i] + f[j - 1][i]) - \
                       c * (f[j + 1][i + 1] - f[j - 1][i + 1] - f[j + 1][i - 1] + f[j - 1][i - 1]))

  static void residuals(void) {
    #pragma omp parallel for
    for (int j = 1; j < N - 1; j++)
      for (int i = 1; i < N - 1; i++) {
        const double xi = ALONG(x), yi = ALONG(y), xj = ACROSS(x), yj = ACROSS(y);
        const double a = 0.25 * (xj * xj + yj * yj), b = 0.25 * (xi * xi + yi * yi);
        const double c = 0.125 * (xi * xj + yi * yj);
        aa[j][i] = -b;
        dd[j][i] = 2 * b + 2 / 0.98 * a;
        rx[j][i] = RESIDUAL(x);
        ry[j][i] = RESIDUAL(y);
      }
    double most = 0;
    #pragma omp parallel for reduction(max : most)
    for (int j = 1; j < N - 1; j++)
      for (int i = 1; i < N - 1; i++) most = fmax(most, fmax(fabs(rx[j][i]), fabs(ry[j][i])));
    largest = most;
  }

  static void solve(void) {
    #pragma omp parallel for
    for (int i = 1; i < N - 1; i++) d[1][i] = 1 / dd[1][i];
    for (int j = 2; j < N - 1; j++) {
      #pragma omp parallel for
      for (int i = 1; i < N - 1; i++) {
        const double r = aa[j][i] * d[j - 1][i];
        d[j][i] = 1 / (dd[j][i] - r * aa[j - 1][i]);
        rx[j][i] -= r * rx[j - 1][i];
        ry[j][i] -= r * ry[j - 1][i];
      }
    }
    #pragma omp parallel for
    for (int i = 1; i < N - 1; i++) rx[N - 2][i] *= d[N - 2][i], ry[N - 2][i] *= d[N - 2][i];
    for (int j = N - 3; j >= 1; j--) {
      #pragma omp parallel for
      for (int i = 1; i < N - 1; i++) {
        rx[j][i] = (rx[j][i] - aa[j][i] * rx[j + 1][i]) * d[j][i];
        ry[j][i] = (ry[j][i] - aa[j][i] * ry[j + 1][i]) * d[j][i];
      }
    }
  }

  void run(void) {
    for (int step = 0; step < STEPS; step++) {
      residuals();
      solve();
      #pragma omp parallel for
      for (int j = 1; j < N - 1; j++)
        for (int i = 1; i < N - 1; i++) x[j][i] += rx[j][i], y[j][i] += ry[j][i];
    }
  }
