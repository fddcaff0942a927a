format: 1
name: dot-product
description: DSPStone's dot product
params: {N: 4096}
code: |
  float a[N], b[N];
  float dot_product(void) {
    float z = 0;
    #pragma omp parallel for reduction(+ : z)
    for (int i = 0; i < N; i++) z += a[i] * b[i];
    return z;
  }
