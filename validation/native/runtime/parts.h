// How the parts of the harness call each other.
#ifndef LOOPCAST_PARTS_H
#define LOOPCAST_PARTS_H

#include <omp.h>
#include <string.h>

#include "harness.h"
#include "host.h"

struct lc_block {
  char* address;
  size_t bytes;
  int object;  ///< -1 if its type is unknown.
  int zeroed;  ///< The program asked for zeros.
};

static inline double lc_option(const char* name) {
  const char* text = getenv(name);
  return text ? atof(text) : 0;
}

static inline void* lc_need(void* memory) {
  if (!memory) lc_fail("out of memory");
  return memory;
}

int lc_is_timing(void);

void lc_memory_open(void);
/// Remembers the data. Unless pages are to be fresh, it first touches all and seeds what is unset.
void lc_memory_save(void);
void lc_memory_restore(void);
void lc_memory_evict(void);
/// Whether the last repetition met pages that nothing had touched.
int lc_memory_grew(void);
void lc_memory_report(void);

void lc_read_values(const struct lc_block* block);
void lc_seed(const struct lc_block* block);
int lc_is_zero(const struct lc_block* block);
int lc_is_finite(const struct lc_block* block);

void lc_profile_begin(double now);
void lc_profile_end(double now);
void lc_profile_report(void);

// Only a program with adaptive policies has these.
__attribute__((weak)) void lc_policy_begin(void);
__attribute__((weak)) void lc_policy_start_clock(void);
__attribute__((weak)) void lc_policy_report(void);

#endif
