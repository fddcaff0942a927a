/* What the `main` that loopcast writes for a kernel calls in a native run. It is linked into the
   program. sim/execute/hooks/kernels.cpp does the same in the simulator. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From the file of that number in $LOOPCAST_TABLES, or else with numbers from 0.5 to 1.5. */
void __loopcast_fill(char *array, long bytes, int element_bytes, int table) {
  char path[4200];
  snprintf(path, sizeof path, "%s/%d", getenv("LOOPCAST_TABLES"), table);
  FILE *values = table >= 0 ? fopen(path, "rb") : NULL;
  if (table >= 0 && values == NULL) abort();
  for (char *element = array; element < array + bytes; element += element_bytes) {
    int64_t whole;
    if (values != NULL) {
      if (fread(&whole, sizeof whole, 1, values) == 1) memcpy(element, &whole, element_bytes);
    } else if (element_bytes == sizeof(float)) {
      *(float *)element = 0.5 + drand48();
    } else if (element_bytes == sizeof(double)) {
      *(double *)element = 0.5 + drand48();
    } else {
      *(long double *)element = 0.5 + drand48();
    }
  }
  if (values != NULL) fclose(values);
}

/* Crowds the data out of the caches with clean lines, and starts the clock again. */
void __loopcast_start(void) {
  static volatile char crowd[CROWD_BYTES];
  for (size_t at = 0; at < sizeof crowd; at += 32) crowd[at] = 1;
  for (size_t at = 0; at < sizeof crowd; at += 32) (void)crowd[at];
  ((void (*)(void))dlsym(RTLD_DEFAULT, "loopcast_restart"))();
}
