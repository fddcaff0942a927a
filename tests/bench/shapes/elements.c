/* Derivatives inside spectral elements. */
#ifndef N
#define N 30000
#endif
#ifndef P
#define P 10
#endif
double u[N][P][P][P], du[N][P][P][P], d[P][P];

void kernel(void) {
#pragma omp parallel for
  for (int e = 0; e < N; e++)
    for (int k = 0; k < P; k++)
      for (int j = 0; j < P; j++)
        for (int i = 0; i < P; i++) {
          double sum = 0;
          for (int l = 0; l < P; l++)
            sum += d[i][l] * u[e][k][j][l] + d[j][l] * u[e][k][l][i] + d[k][l] * u[e][l][j][i];
          du[e][k][j][i] = sum;
        }
}
