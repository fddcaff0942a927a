/* The butterflies of Fourier transforms of rows. */
#ifndef N
#define N 4096
#endif
float re[N][N], im[N][N], turn[N];

void kernel(void) {
#pragma omp parallel for
  for (int row = 0; row < N; row++)
    for (int half = 1; half < N; half *= 2)
      for (int start = 0; start < N; start += 2 * half)
        for (int k = start; k < start + half; k++) {
          float x = turn[k - start] * re[row][k + half], y = turn[k - start] * im[row][k + half];
          re[row][k + half] = re[row][k] - x, im[row][k + half] = im[row][k] - y;
          re[row][k] += x, im[row][k] += y;
        }
}
