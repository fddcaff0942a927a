// Each entry reaches its arrays in another way. All sweep a 16 x 16 grid, or a line of 40.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define N 16
#define M 40
#define INSIDE                    \
  for (int i = 1; i < N - 1; i++) \
    for (int j = 1; j < N - 1; j++)

double a[N][N], b[N][N], planes[2][N][N], x[M], y[M], z[M];

double until_settled(int n, double from[n][n], double to[n][n]) {
  double change = 1;
  for (int step = 0; change > 1e-12 && step < 5; step++) {
    change = 0;
    INSIDE {
      to[i][j] = 0.5 * (from[i - 1][j] + from[i + 1][j]);
      change = fmax(change, fabs(to[i][j] - from[i][j]));
    }
    double(*old)[n] = from;
    from = to;
    to = old;
  }
  return from[3][3];
}

void flat_arguments(double *from, double *to) {
  INSIDE to[i * N + j] = from[(i - 1) * N + j] + *(from + i * N + j + 1);
}

void three_buffers(void) {
  double *old = x, *now = y, *next = z;
  for (int step = 0; step < 7; step++) {
    for (int i = 1; i < M - 1; i++) next[i] = now[i - 1] + now[i + 1] - old[i];
    double *spare = old;
    old = now, now = next, next = spare;
  }
}

void chosen(void) {
  for (int step = 0; step < 7; step++) {
    double *from = step % 2 ? y : x, *to = step & 1 ? x : y;
    for (int i = 1; i < M - 1; i++) to[i] = from[i - 1] + from[i + 1];
  }
}

void alternating(void) {
  for (int t = 0; t < 301; t++)
    INSIDE planes[(t + 1) % 2][i][j] = 0.5 * (planes[t % 2][i - 1][j] + planes[t % 2][i + 1][j]);
}

static double **matrix(void) {
  double **rows = malloc(N * sizeof *rows);
  for (int i = 0; i < N; i++) rows[i] = calloc(N, sizeof(double));
  return rows;
}

double row_tables(void) {
  double **from = matrix(), **to = matrix(), sum = 0;
  INSIDE from[i][j] = i * j;
  for (int i = 1; i < N - 1; i++) {
    const double *above = from[i - 1], *below = &from[i + 1][0];
    for (int j = 1; j < N - 1; j++) to[i][j] = above[j] + below[j];
  }
  INSIDE sum += to[i][j];
  for (int i = 0; i < N; i++) free(from[i]);
  return sum;
}

struct line {
  int length;
  double *now, *next;
};

static void advance(struct line *line) {
  for (int i = 1; i < line->length - 1; i++) line->next[i] = line->now[i - 1] + line->now[i + 1];
  double *old = line->now;
  line->now = line->next;
  line->next = old;
}

double bundled(void) {
  struct line line = {M};
  line.now = calloc(line.length, sizeof(double));
  line.next = calloc(line.length, sizeof(double));
  for (int i = 0; i < M; i++) line.now[i] = i;
  for (int step = 0; step < 3; step++) advance(&line);
  return line.now[20];
}

void copied_rows(void) {
  memcpy(a[0], a[N - 2], sizeof a[0]);
  memset(a[1], 0, sizeof a[1]);
}

void filter(void) {
  INSIDE {
    double sum = 0;
    for (int di = -1; di <= 1; di++)
      for (int dj = -1; dj <= 1; dj++) sum += a[i + di][j + dj];
    b[i][j] = sum;
  }
}

void periodic(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) b[i][j] = a[(i + 1) % N][j] + a[(i + N - 1) % N][j];
}

void clamped(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) b[i][j] = a[i > 0 ? i - 1 : 0][j] + a[(i + 1) % N][j];
}

void ring_of_edges(void) {
  static int ends[M][2];
  for (int edge = 0; edge < M; edge++) ends[edge][0] = edge, ends[edge][1] = (edge + 1) % M;
  for (int step = 0; step < 3; step++) {
    for (int edge = 0; edge < M; edge++) {
      const int left = ends[edge][0], right = ends[edge][1];
      const double flux = x[left] - x[right];
      y[left] -= flux;
      y[right] += flux;
    }
    for (int i = 0; i < M; i++) x[i] += 0.1 * y[i];
  }
}

void walking(void) {
  double *at = x;
  for (int i = 0; i < M; i++) *at++ = 1;
}
