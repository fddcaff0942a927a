// Heat in a plate, written for one processor. docs/distributed.md sweeps its layouts.
//   loopcast run examples/plate.c --set ranks=16 --set distribute.now.layout=BLOCK,BLOCK
#include <math.h>

#define N 1000
#define STEPS 50

double now[N][N], next[N][N], change;

static double sweep(double to[N][N], double from[N][N]) {
  double largest = 0;
  for (int i = 1; i < N - 1; i++)
    for (int j = 1; j < N - 1; j++) {
      to[i][j] = 0.25 * (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]);
      largest = fmax(largest, fabs(to[i][j] - from[i][j]));
    }
  return largest;
}

void plate(void) {
  for (int step = 0; step < STEPS; step++) {
    sweep(next, now);
    change = sweep(now, next);
  }
}
