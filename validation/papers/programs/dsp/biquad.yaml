format: 1
name: biquad
description: DSPStone's four biquad sections, on each of N channels
params: {N: 1024}
code: |
  float sample[N], state[N][4][2], k[4][5];
  void biquad(void) {
    #pragma omp parallel for
    for (int i = 0; i < N; i++) {
      float y = sample[i];
      for (int s = 0; s < 4; s++) {
        const float w = y - k[s][0] * state[i][s][0] - k[s][1] * state[i][s][1];
        y = k[s][2] * w + k[s][3] * state[i][s][0] + k[s][4] * state[i][s][1];
        state[i][s][1] = state[i][s][0];
        state[i][s][0] = w;
      }
      sample[i] = y;
    }
  }
