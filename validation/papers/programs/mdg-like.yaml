format: 1
name: mdg-like
description: A stand-in for MDG, with one long loop over pairs of molecules and two short ones
params: {N: 343, STEPS: 200}
code: |
  double position[N][3], velocity[N][3], force[N][3], energy;

  void run(void) {
    for (int step = 0; step < STEPS; step++) {
      #pragma omp parallel for
      for (int i = 0; i < N; i++) {
        double fx = 0, fy = 0, fz = 0;
        for (int j = 0; j < N; j++) {
          const double dx = position[j][0] - position[i][0], dy = position[j][1] - position[i][1];
          const double dz = position[j][2] - position[i][2];
          const double near = 1 / (dx * dx + dy * dy + dz * dz + 1), cube = near * near * near;
          const double pull = cube * near * (0.5 - cube);
          fx += pull * dx, fy += pull * dy, fz += pull * dz;
        }
        force[i][0] = fx, force[i][1] = fy, force[i][2] = fz;
      }
      #pragma omp parallel for
      for (int i = 0; i < N; i++)
        for (int k = 0; k < 3; k++) {
          velocity[i][k] += 1e-3 * force[i][k];
          position[i][k] += 1e-3 * velocity[i][k];
        }
      double sum = 0;
      #pragma omp parallel for reduction(+ : sum)
      for (int i = 0; i < N; i++)
        for (int k = 0; k < 3; k++) sum += velocity[i][k] * velocity[i][k];
      energy = sum;
    }
  }
