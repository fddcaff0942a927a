# Massari and Mahéo's 32 runs of one five-point sweep on an iPSC/2. See README.md.
format: 1
machine: ipsc2
workload:
  name: sweep
  description: One five-point sweep over blocks of whole rows, dealt cyclically
  params: {N: 128, blocks: 1}
  code: |
    double A[N][N], B[N][N];
    void sweep(void) {
      for (int i = 1; i < N - 1; i++)
        for (int j = 1; j < N - 1; j++)
          A[i][j] = 0.2 * (B[i][j] + B[i - 1][j] + B[i + 1][j] + B[i][j - 1] + B[i][j + 1]);
    }
  distribute:
    A: {blocks: [N / (ranks * blocks), N], deal: cyclic}
    B: {align: A, mode: inout}
set: {strategy: elementwise}
sweep:
  ranks: [2, 4, 8, 16]
  N: [128, 256]
  blocks: [1, 2, 4, 8]
measured:
  file: ipsc2.csv
  ignore: [in_ms, out_ms]
  figures:
    execute_s: execute_ms / 1000
    messages: messages_per_rank * ranks
  fitted:
    - {ranks: 16, N: 256, blocks: 8}
