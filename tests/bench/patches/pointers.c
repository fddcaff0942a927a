/* A routine that cannot know whether its arguments overlap. */
#include <stdio.h>
float in[2048], out[2048];
__attribute__((noinline)) void blend(float *to, const float *from) {
  for (int i = 0; i < 2048; i++) to[i] = 0.5f * to[i] + from[i];
}
int main(void) {
  for (int i = 0; i < 2048; i++) in[i] = i + 1;
  for (int step = 0; step < 500000; step++) blend(out, in);
  printf("%g\n", out[9]);
}
