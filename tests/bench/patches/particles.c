/* Moving particles needs two of their twelve fields. */
#include <stdio.h>
#define N 2000000
struct particle { double x, y, z, vx, vy, vz, fx, fy, fz, mass, charge, radius; };
static struct particle all[N];
int main(void) {
  for (int i = 0; i < N; i++) all[i].vx = i % 7;
  for (int step = 0; step < 50; step++)
    for (int i = 0; i < N; i++) all[i].x += 0.5 * all[i].vx;
  printf("%g\n", all[9].x);
}
