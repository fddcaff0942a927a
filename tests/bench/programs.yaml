# Whole programs for the benchmarks. Each value is for a shell, in a fresh folder.
#   build   makes the program
#   native  runs it on one thread
#   input   is what loopcast is given for the same run
- name: solver
  build: loopcast-c++ -O2 -fopenmp $CHECKOUT/examples/solver/*.cpp -o solver
  native: ./solver 1500 0.02
  input: ./solver -- 1500 0.02
