name: mixed
description: Calls, boundaries, a transpose, a ring, a wavefront, reductions and lone elements
params: {N: 13}
code: |
  #include <math.h>
  #include <string.h>
  double A[N][N], B[N][N], C[N][N], norm, corner, columns[N];
  static void sweep(int n, double to[n][n], double from[n][n]) {
    int i, j;
    for (i = 1; i < n - 1; i++) {
      double *row = to[i];
      for (j = n - 2; j > 0; j--) row[j] = from[i - 1][j] + from[i][j + 1] - from[i + 1][j - 1];
    }
  }
  static double largest(double (*m)[N]) {
    double most = 0;
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++)
        if (fabs(m[i][j]) > most) most = fabs(m[i][j]);
    return most;
  }
  void mixed(void) {
    for (int step = 0; step < 4; step++) {
      sweep(N, A, B);
      for (int i = 0; i < N; i++) {
        A[i][0] = A[i][1];
        A[N - 1][i] = B[0][i];
      }
      for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) C[i][j] = A[j][i] + 0.5 * B[(i + 1) % N][j];
      for (int i = 1; i < N; i++)
        for (int j = 1; j < N; j++) C[i][j] = 0.4 * (C[i - 1][j] + C[i][j - 1]);
      for (int i = 0; i < N; i += 2)
        for (int j = 0; j <= i; j++) C[i][j] += i > 1 ? A[i - 2][j] : 1;
      memcpy(B, C, sizeof B);
      norm = largest(B);
      corner = B[N - 1][N - 2];
      B[2][3] = corner / norm;
    }
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++) columns[j] += B[i][j];
  }
distribute:
  A: {layout: "BLOCK, *", mode: out}
  B: {align: A, mode: inout}
  C: {align: A}
