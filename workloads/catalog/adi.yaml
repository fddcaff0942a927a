format: 1
name: adi
description: Three coupled fields updated with a stride of five, after Livermore kernel 8
params: {N: 20000, STEPS: 250}
code: |
  double u[2][N][5], v[2][N][5], w[2][N][5], du[N], dv[N], dw[N];
  #define ADVANCE(f, cu, cv, cw)                                    \
    f[1][y][x] = f[0][y][x] + cu * du[y] + cv * dv[y] + cw * dw[y] + \
                 0.1 * (f[0][y][x + 1] - 2.0 * f[0][y][x] + f[0][y][x - 1])
  void adi(void) {
    for (int step = 0; step < STEPS; step++)
      for (int x = 1; x < 3; x++) {
        #pragma omp parallel for
        for (int y = 1; y < N - 1; y++) {
          du[y] = u[0][y + 1][x] - u[0][y - 1][x];
          dv[y] = v[0][y + 1][x] - v[0][y - 1][x];
          dw[y] = w[0][y + 1][x] - w[0][y - 1][x];
          ADVANCE(u, 0.11, 0.12, 0.13);
          ADVANCE(v, 0.21, 0.22, 0.23);
          ADVANCE(w, 0.31, 0.32, 0.33);
        }
      }
  }
distribute:
  u: {layout: "*, BLOCK, *"}
  v: {align: u}
  w: {align: u}
  du: {align: u}
  dv: {align: u}
  dw: {align: u}
