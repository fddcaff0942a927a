/* The upper half of a covariance matrix, one sample at a time. */
#ifndef N
#define N 250000
#endif
#ifndef M
#define M 72
#endif
float sample[N][M], sum[M][M];

void kernel(void) {
  for (int n = 0; n < N; n++)
    for (int i = 0; i < M; i++)
      for (int j = i; j < M; j++) sum[i][j] += sample[n][i] * sample[n][j];
}
