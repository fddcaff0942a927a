format: 1
name: dyfesm-like
description: A stand-in for DYFESM's MXMULT, a product with a matrix that is held in blocks
params: {BLOCKS: 8, INNER: 24, EDGE: 8, MESHES: 4, REPEAT: 500}
code: |
  enum { SIZE = INNER + EDGE, SHARED = BLOCKS * EDGE / 2, NODES = BLOCKS * INNER + SHARED };
  double mass[BLOCKS][SIZE][SIZE], x[NODES], y[NODES];
  int offset[BLOCKS], edge_node[BLOCKS][EDGE];

  // Each block has its own inner nodes, and shares half of its edge with each neighbour.
  static void number_nodes(int mesh) {
    for (int b = 0; b < BLOCKS; b++) {
      offset[b] = (b + mesh) % BLOCKS * INNER;
      for (int e = 0; e < EDGE; e++)
        edge_node[b][e] = BLOCKS * INNER + (b * EDGE / 2 + e) % SHARED;
    }
  }

  static void multiply(void) {
    #pragma omp parallel for
    for (int b = 0; b < BLOCKS; b++) {
      double in[SIZE], out[SIZE];
      for (int i = 0; i < INNER; i++) in[i] = x[offset[b] + i];
      for (int e = 0; e < EDGE; e++) in[INNER + e] = x[edge_node[b][e]];
      for (int i = 0; i < SIZE; i++) {
        double sum = 0;
        for (int j = 0; j < SIZE; j++) sum += mass[b][i][j] * in[j];
        out[i] = sum;
      }
      for (int i = 0; i < INNER; i++) y[offset[b] + i] = out[i];
      #pragma omp critical
      for (int e = 0; e < EDGE; e++) y[edge_node[b][e]] += out[INNER + e];
    }
  }

  void solve(void) {
    for (int mesh = 0; mesh < MESHES; mesh++) {
      number_nodes(mesh);
      for (int r = 0; r < REPEAT; r++) multiply();
    }
  }
