format: 1
name: nbody
description: Gravity between all pairs in an array of structs, with a square root for each
params: {N: 2000, STEPS: 4}
code: |
  #include <math.h>
  struct body { double x, y, z, mass, vx, vy, vz; };
  struct body bodies[N];
  void nbody(void) {
    const double dt = 1e-6;
    for (int step = 0; step < STEPS; step++) {
      #pragma omp parallel for
      for (int i = 0; i < N; i++) {
        double ax = 0, ay = 0, az = 0;
        for (int j = 0; j < N; j++) {
          double dx = bodies[j].x - bodies[i].x;
          double dy = bodies[j].y - bodies[i].y;
          double dz = bodies[j].z - bodies[i].z;
          double squared = dx * dx + dy * dy + dz * dz + 0.01;  // Softened, so j may equal i.
          double pull = bodies[j].mass / (squared * sqrt(squared));
          ax += pull * dx;
          ay += pull * dy;
          az += pull * dz;
        }
        bodies[i].vx += dt * ax;
        bodies[i].vy += dt * ay;
        bodies[i].vz += dt * az;
      }
      #pragma omp parallel for
      for (int i = 0; i < N; i++) {
        bodies[i].x += dt * bodies[i].vx;
        bodies[i].y += dt * bodies[i].vy;
        bodies[i].z += dt * bodies[i].vz;
      }
    }
  }
