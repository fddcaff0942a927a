//   loopcast loops examples/sequential.c
#define N 1000

double grid[N][N], smooth[N][N], total[N];

double step(int shift) {
  int i, j;
  double row[N], largest = 0;

  for (i = 0; i < N; i++) {
    for (j = 0; j < N; j++) row[j] = grid[i][j] * grid[i][j];
    for (j = 1; j < N - 1; j++) smooth[i][j] = row[j - 1] + row[j + 1];
  }
  for (i = 0; i < N; i++)
    if (grid[i][i] > largest) largest = grid[i][i];

  for (i = 1; i < N; i++) total[i] += total[i - 1];

  for (i = 0; i < 6; i++) total[i + shift] = total[i];
  return largest;
}
