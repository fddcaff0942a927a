// An OpenMP program that chooses its own tile size while it runs.
#include <loopcast/policy.h>
#include <omp.h>
#include <stdio.h>

enum { N = 1024, STEPS = 20 };
static double a[N][N], b[N][N];

static void add_transposed(long tile) {
#pragma omp parallel for
  for (long ii = 0; ii < N; ii += tile)
    for (long jj = 0; jj < N; jj += tile)
      for (long i = ii; i < ii + tile && i < N; i++)
        for (long j = jj; j < jj + tile && j < N; j++) a[i][j] += b[j][i];
}

int main(void) {
  b[3][5] = 1;
  add_transposed(N);  // The first trial is not to pay for the page faults.

  const long sizes[] = {256, 128, 64, 32, 16, 8};
  struct loopcast_policy* policy = loopcast_k_ary(sizes, 6);
  for (int step = 1; step < STEPS; step++) {
    const long tile = loopcast_decide(policy, N, omp_get_max_threads());
    const double start = omp_get_wtime();
    add_transposed(tile);
    const double elapsed = omp_get_wtime() - start;
    if (!loopcast_settled(policy)) printf("tried %3ld: %.2f ms\n", tile, 1e3 * elapsed);
    loopcast_observe(policy, elapsed);
  }
  printf("kept %ld; a[5][3] is %g\n", loopcast_decide(policy, N, omp_get_max_threads()), a[5][3]);
  loopcast_policy_free(policy);
}
