format: 1
name: shortest-paths
description: Floyd and Warshall's shortest paths between all pairs, on integers
params: {N: 600, REPEAT: 1}
code: |
  int distance[N][N], from_via[N];
  void shortest_paths(void) {
    for (int r = 0; r < REPEAT; r++)
      for (int via = 0; via < N; via++) {
        // A copy, so that no thread reads the row that another is writing.
        for (int to = 0; to < N; to++)
          from_via[to] = distance[via][to];
        #pragma omp parallel for
        for (int from = 0; from < N; from++) {
          int to_via = distance[from][via];
          for (int to = 0; to < N; to++) {
            int detour = to_via + from_via[to];
            distance[from][to] = detour < distance[from][to] ? detour : distance[from][to];
          }
        }
      }
  }
arrays:
  distance: {values: {random: [1, 1000]}}
