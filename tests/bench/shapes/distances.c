/* Distances between points of a few dimensions, through flat subscripts. */
#ifndef N
#define N 12000
#endif
#ifndef D
#define D 12
#endif
float point[N * D], distance[(long)N * N];

void kernel(void) {
#pragma omp parallel for
  for (long i = 0; i < N; i++)
    for (long j = 0; j < i; j++) {
      float sum = 0;
      for (int d = 0; d < D; d++) {
        float apart = point[i * D + d] - point[j * D + d];
        sum += apart * apart;
      }
      distance[i * N + j] = sum;
    }
}
