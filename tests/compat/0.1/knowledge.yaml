format: 1
categories:
  xeon-2005:
    - loops: [matmul N=8 REPEAT=1 matmul:10]
      examples: 1
      features:
        depth: 3
        size: 512
        arrays: 3
        statements: 1
        references: 3
        trips: 8
        work: 2351.27
        footprint: 1536
      speedups: {1: 1, 2: 0.603794, 3: 0.444557, 4: 0.345271}
    - loops: [matmul N=32 REPEAT=1 matmul:10]
      examples: 1
      features:
        depth: 3
        size: 32768
        arrays: 3
        statements: 1
        references: 3
        trips: 32
        work: 86740.4
        footprint: 24576
      speedups: {1: 1, 2: 1.55294, 3: 1.68942, 4: 1.54019}
