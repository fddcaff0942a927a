/* Forces between all pairs of an array of structs. */
#ifndef N
#define N 20000
#endif
struct { double x, y, z, mass, force; } body[N];

void kernel(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
    double force = 0;
    for (int j = 0; j < N; j++) {
      if (j == i) continue;
      double x = body[j].x - body[i].x, y = body[j].y - body[i].y, z = body[j].z - body[i].z;
      force += body[j].mass * (x * x + y * y + z * z);
    }
    body[i].force = force;
  }
}
