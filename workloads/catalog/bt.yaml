format: 1
name: bt
description: Sequential block-tridiagonal solver shaped like NAS BT, for `loops` and parallelize=auto
# It has the routines, loop nests, 5 x 5 blocks and class S grid of NAS BT, but not its physics.
# As if N were read from a file, the dependence analysis is not told its value.
params: {N: 12, STEPS: 4}
unknown: [N]
setup: initialize
entry: bt
code: |
  double u[N][N][N][5], rhs[N][N][N][5], forcing[N][N][N][5];
  double inverse[N][N][N], energy[N][N][N], velocity[3][N][N][N];

  void initialize(void) {
    for (int k = 0; k < N; k++)
      for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++)
          for (int m = 0; m < 5; m++) {
            u[k][j][i][m] = 2 + 0.1 * m + 0.3 * (i + 2 * j + 3 * k) / N;
            forcing[k][j][i][m] = 0.01 * (m + 1);
          }
  }

  void compute_rhs(void) {
    for (int k = 0; k < N; k++)
      for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++) {
          double *q = u[k][j][i], r = 1 / q[0];
          inverse[k][j][i] = r;
          for (int d = 0; d < 3; d++) velocity[d][k][j][i] = q[d + 1] * r;
          energy[k][j][i] = 0.5 * (q[1] * q[1] + q[2] * q[2] + q[3] * q[3]) * r;
          for (int m = 0; m < 5; m++) rhs[k][j][i][m] = forcing[k][j][i][m];
        }
    for (int k = 1; k < N - 1; k++)
      for (int j = 1; j < N - 1; j++)
        for (int i = 1; i < N - 1; i++)
          for (int m = 0; m < 5; m++)
            rhs[k][j][i][m] += 0.75 * (u[k][j][i + 1][m] - 2 * u[k][j][i][m] + u[k][j][i - 1][m])
              - 0.5 * (u[k][j][i + 1][m] * velocity[0][k][j][i + 1] + energy[k][j][i + 1]
                       - u[k][j][i - 1][m] * velocity[0][k][j][i - 1] - energy[k][j][i - 1]);
    for (int k = 1; k < N - 1; k++)
      for (int j = 1; j < N - 1; j++)
        for (int i = 1; i < N - 1; i++)
          for (int m = 0; m < 5; m++)
            rhs[k][j][i][m] += 0.75 * (u[k][j + 1][i][m] - 2 * u[k][j][i][m] + u[k][j - 1][i][m])
              - 0.5 * (u[k][j + 1][i][m] * velocity[1][k][j + 1][i] + energy[k][j + 1][i]
                       - u[k][j - 1][i][m] * velocity[1][k][j - 1][i] - energy[k][j - 1][i]);
    for (int k = 1; k < N - 1; k++)
      for (int j = 1; j < N - 1; j++)
        for (int i = 1; i < N - 1; i++)
          for (int m = 0; m < 5; m++)
            rhs[k][j][i][m] = 0.01 * (rhs[k][j][i][m]
              + 0.75 * (u[k + 1][j][i][m] - 2 * u[k][j][i][m] + u[k - 1][j][i][m])
              - 0.5 * (u[k + 1][j][i][m] * velocity[2][k + 1][j][i] + energy[k + 1][j][i]
                       - u[k - 1][j][i][m] * velocity[2][k - 1][j][i] - energy[k - 1][j][i]));
  }

  void lhsinit(double lhs[N][3][5][5]) {
    for (int m = 0; m < 5; m++)
      for (int n = 0; n < 5; n++)
        for (int b = 0; b < 3; b++)
          lhs[0][b][m][n] = lhs[N - 1][b][m][n] = b == 1 && m == n;
  }

  // y -= a x
  void matvec_sub(double a[5][5], double x[5], double y[5]) {
    for (int m = 0; m < 5; m++)
      y[m] = y[m] - a[m][0] * x[0] - a[m][1] * x[1] - a[m][2] * x[2] - a[m][3] * x[3]
             - a[m][4] * x[4];
  }

  // c -= a b
  void matmul_sub(double a[5][5], double b[5][5], double c[5][5]) {
    for (int m = 0; m < 5; m++)
      for (int n = 0; n < 5; n++)
        c[m][n] = c[m][n] - a[m][0] * b[0][n] - a[m][1] * b[1][n] - a[m][2] * b[2][n]
                  - a[m][3] * b[3][n] - a[m][4] * b[4][n];
  }

  // Multiplies c and r by the inverse of b, by Gauss-Jordan elimination.
  void binvcrhs(double b[5][5], double c[5][5], double r[5]) {
    for (int p = 0; p < 5; p++) {
      double pivot = 1 / b[p][p];
      for (int n = p + 1; n < 5; n++) b[p][n] *= pivot;
      for (int n = 0; n < 5; n++) c[p][n] *= pivot;
      r[p] *= pivot;
      for (int m = 0; m < 5; m++) {
        if (m == p) continue;
        double factor = b[m][p];
        for (int n = p + 1; n < 5; n++) b[m][n] -= factor * b[p][n];
        for (int n = 0; n < 5; n++) c[m][n] -= factor * c[p][n];
        r[m] -= factor * r[p];
      }
    }
  }

  void x_solve(void) {
    double flux[N][5][5], viscous[N][5][5], speed[N], lhs[N][3][5][5];
    for (int k = 1; k < N - 1; k++)
      for (int j = 1; j < N - 1; j++) {
        for (int i = 0; i < N; i++) {
          double *q = u[k][j][i], r = inverse[k][j][i], v = velocity[0][k][j][i];
          if (i > 0 && i < N - 1) speed[i] = v;
          for (int m = 0; m < 5; m++)
            for (int n = 0; n < 5; n++) {
              flux[i][m][n] = q[m] * r * v;
              viscous[i][m][n] = 0.1 * q[n] * r;
            }
        }
        // Cubic extrapolation to the walls. On a line of five points or fewer it would reach
        // the other wall, and read what the line before left there.
        speed[0] = 4 * (speed[1] + speed[3]) - 6 * speed[2] - speed[4];
        speed[N - 1] = 4 * (speed[N - 2] + speed[N - 4]) - 6 * speed[N - 3] - speed[N - 5];
        lhsinit(lhs);
        for (int i = 1; i < N - 1; i++) {
          for (int m = 0; m < 5; m++)
            for (int n = 0; n < 5; n++) {
              lhs[i][0][m][n] = -0.05 * flux[i - 1][m][n] - 0.1 * viscous[i - 1][m][n];
              lhs[i][1][m][n] = 0.2 * viscous[i][m][n];
              lhs[i][2][m][n] = 0.05 * flux[i + 1][m][n] - 0.1 * viscous[i + 1][m][n];
            }
          double damping = 1 + 0.1 * (speed[i - 1] + speed[i + 1]);
          for (int m = 0; m < 5; m++) lhs[i][1][m][m] += damping;
        }
        binvcrhs(lhs[0][1], lhs[0][2], rhs[k][j][0]);
        for (int i = 1; i < N; i++) {
          matvec_sub(lhs[i][0], rhs[k][j][i - 1], rhs[k][j][i]);
          matmul_sub(lhs[i][0], lhs[i - 1][2], lhs[i][1]);
          binvcrhs(lhs[i][1], lhs[i][2], rhs[k][j][i]);
        }
        for (int i = N - 2; i >= 0; i--)
          for (int m = 0; m < 5; m++)
            for (int n = 0; n < 5; n++)
              rhs[k][j][i][m] -= lhs[i][2][m][n] * rhs[k][j][i + 1][n];
      }
  }

  void y_solve(void) {
    double flux[N][5][5], viscous[N][5][5], speed[N], lhs[N][3][5][5];
    for (int k = 1; k < N - 1; k++)
      for (int i = 1; i < N - 1; i++) {
        for (int j = 0; j < N; j++) {
          double *q = u[k][j][i], r = inverse[k][j][i], v = velocity[1][k][j][i];
          if (j > 0 && j < N - 1) speed[j] = v;
          for (int m = 0; m < 5; m++)
            for (int n = 0; n < 5; n++) {
              flux[j][m][n] = q[m] * r * v;
              viscous[j][m][n] = 0.1 * q[n] * r;
            }
        }
        speed[0] = 4 * (speed[1] + speed[3]) - 6 * speed[2] - speed[4];
        speed[N - 1] = 4 * (speed[N - 2] + speed[N - 4]) - 6 * speed[N - 3] - speed[N - 5];
        lhsinit(lhs);
        for (int j = 1; j < N - 1; j++) {
          for (int m = 0; m < 5; m++)
            for (int n = 0; n < 5; n++) {
              lhs[j][0][m][n] = -0.05 * flux[j - 1][m][n] - 0.1 * viscous[j - 1][m][n];
              lhs[j][1][m][n] = 0.2 * viscous[j][m][n];
              lhs[j][2][m][n] = 0.05 * flux[j + 1][m][n] - 0.1 * viscous[j + 1][m][n];
            }
          double damping = 1 + 0.1 * (speed[j - 1] + speed[j + 1]);
          for (int m = 0; m < 5; m++) lhs[j][1][m][m] += damping;
        }
        binvcrhs(lhs[0][1], lhs[0][2], rhs[k][0][i]);
        for (int j = 1; j < N; j++) {
          matvec_sub(lhs[j][0], rhs[k][j - 1][i], rhs[k][j][i]);
          matmul_sub(lhs[j][0], lhs[j - 1][2], lhs[j][1]);
          binvcrhs(lhs[j][1], lhs[j][2], rhs[k][j][i]);
        }
        for (int j = N - 2; j >= 0; j--)
          for (int m = 0; m < 5; m++)
            for (int n = 0; n < 5; n++)
              rhs[k][j][i][m] -= lhs[j][2][m][n] * rhs[k][j + 1][i][n];
      }
  }

  void z_solve(void) {
    double flux[N][5][5], viscous[N][5][5], speed[N], lhs[N][3][5][5];
    for (int j = 1; j < N - 1; j++)
      for (int i = 1; i < N - 1; i++) {
        for (int k = 0; k < N; k++) {
          double *q = u[k][j][i], r = inverse[k][j][i], v = velocity[2][k][j][i];
          if (k > 0 && k < N - 1) speed[k] = v;
          for (int m = 0; m < 5; m++)
            for (int n = 0; n < 5; n++) {
              flux[k][m][n] = q[m] * r * v;
              viscous[k][m][n] = 0.1 * q[n] * r;
            }
        }
        speed[0] = 4 * (speed[1] + speed[3]) - 6 * speed[2] - speed[4];
        speed[N - 1] = 4 * (speed[N - 2] + speed[N - 4]) - 6 * speed[N - 3] - speed[N - 5];
        lhsinit(lhs);
        for (int k = 1; k < N - 1; k++) {
          for (int m = 0; m < 5; m++)
            for (int n = 0; n < 5; n++) {
              lhs[k][0][m][n] = -0.05 * flux[k - 1][m][n] - 0.1 * viscous[k - 1][m][n];
              lhs[k][1][m][n] = 0.2 * viscous[k][m][n];
              lhs[k][2][m][n] = 0.05 * flux[k + 1][m][n] - 0.1 * viscous[k + 1][m][n];
            }
          double damping = 1 + 0.1 * (speed[k - 1] + speed[k + 1]);
          for (int m = 0; m < 5; m++) lhs[k][1][m][m] += damping;
        }
        binvcrhs(lhs[0][1], lhs[0][2], rhs[0][j][i]);
        for (int k = 1; k < N; k++) {
          matvec_sub(lhs[k][0], rhs[k - 1][j][i], rhs[k][j][i]);
          matmul_sub(lhs[k][0], lhs[k - 1][2], lhs[k][1]);
          binvcrhs(lhs[k][1], lhs[k][2], rhs[k][j][i]);
        }
        for (int k = N - 2; k >= 0; k--)
          for (int m = 0; m < 5; m++)
            for (int n = 0; n < 5; n++)
              rhs[k][j][i][m] -= lhs[k][2][m][n] * rhs[k + 1][j][i][n];
      }
  }

  void add(void) {
    for (int k = 1; k < N - 1; k++)
      for (int j = 1; j < N - 1; j++)
        for (int i = 1; i < N - 1; i++)
          for (int m = 0; m < 5; m++) u[k][j][i][m] += rhs[k][j][i][m];
  }

  void bt(void) {
    for (int step = 0; step < STEPS; step++) {
      compute_rhs();
      x_solve();
      y_solve();
      z_solve();
      add();
    }
  }
