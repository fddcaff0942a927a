/* Stands for the reader's own program. The manual names the loop at line 12 of relax. */
#ifndef N
#define N 64
#endif
enum { COLUMNS = 32 };

static double a[N][COLUMNS];
static double b[N][COLUMNS];

void relax(int n) {
#pragma omp parallel for
  for (int i = 1; i < N - 1; i++)
    for (int j = 0; j < COLUMNS; j++) a[i][j] = (b[i - 1][j] + b[i + 1][j]) / n;
}

int main(void) {
  relax(2);
  return a[1][1] > 0;
}
