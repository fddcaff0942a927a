// What native runs and calibration both need from the processor and the kernel, so that they
// meet the same clock, the same pages and the same floating-point mode.
#ifndef LOOPCAST_HOST_H
#define LOOPCAST_HOST_H

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

static inline double lc_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}

/// The time of many independent additions over that of one chain of multiplications. It does not
/// change with the clock rate, and rises while the core's other hardware thread is at work, which
/// in a virtual machine may belong to another tenant and shows nowhere else.
__attribute__((noinline, unused, aligned(64))) static double lc_strain(void) {
  enum { trials = 3, steps = 500 };
  double wide_s = 1, chain_s = 1;
  long a = 1, b = 1, c = 1, d = 1, step = 3;
  __asm__ volatile("" : "+r"(step));
  for (int trial = 0; trial < trials; ++trial) {
    const double start = lc_now();
    for (int at = 0; at < steps; ++at) {
#pragma GCC unroll 12
      for (int part = 0; part < 12; ++part) {
        a += step, b += step, c += step, d += step;
        __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d));
      }
    }
    const double middle = lc_now();
    for (int at = 0; at < 4 * steps; ++at) {
      a *= a;
      __asm__ volatile("" : "+r"(a));
    }
    const double end = lc_now();
    if (middle - start < wide_s) wide_s = middle - start;
    if (end - middle < chain_s) chain_s = end - middle;
  }
  return chain_s > 0 ? wide_s / chain_s : 1;
}

/// The worst over the team's cores.
static inline double lc_team_strain(void) {
  double strain = 0;
#pragma omp parallel reduction(max : strain)
  strain = lc_strain();
  return strain;
}

__attribute__((noreturn, format(printf, 1, 2))) static inline void lc_fail(const char* format,
                                                                           ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  _exit(1);
}

/// Zeroed memory, at `address` unless that is null. The page size is always asked for, so that the
/// system's default for transparent huge pages does not decide it.
static inline char* lc_map(void* address, size_t bytes, int huge_pages) {
  char* memory = mmap(address, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED || (address && memory != address)) {
    lc_fail("cannot map %zu bytes of memory", bytes);
  }
  madvise(memory, bytes, huge_pages ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  return memory;
}

/// Denormal numbers can slow arithmetic a hundredfold. Threads inherit this from their creator.
static inline void lc_flush_denormals(void) {
#if defined(__x86_64__)
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#elif defined(__aarch64__)
  uint64_t control;
  __asm__ volatile("mrs %0, fpcr" : "=r"(control));
  __asm__ volatile("msr fpcr, %0" : : "r"(control | 1 << 24));
#endif
}

/// Drives a line out of every cache, by the time that `lc_end_evicting` returns.
static inline void lc_evict_line(const char* address) {
#if defined(__x86_64__)
  static unsigned a, features, c, d, asked;  // Asking is slow in a virtual machine.
  if (!asked) asked = 1 | __get_cpuid_count(7, 0, &a, &features, &c, &d);
  if (features & bit_CLFLUSHOPT) {
    __asm__ volatile("clflushopt %0" : : "m"(*address));
  } else {
    __asm__ volatile("clflush %0" : : "m"(*address));
  }
#elif defined(__aarch64__)
  __asm__ volatile("dc civac, %0" : : "r"(address));
#endif
}

static inline void lc_end_evicting(void) {
#if defined(__x86_64__)
  __asm__ volatile("mfence" : : : "memory");
#elif defined(__aarch64__)
  __asm__ volatile("dsb sy" : : : "memory");
#else
  static volatile char sweep[256 << 20];
  for (size_t at = 0; at < sizeof sweep; at += 32) ++sweep[at];
#endif
}

static inline void lc_evict(const char* first, size_t bytes) {
  for (size_t at = 0; at < bytes; at += 64) lc_evict_line(first + at);
  lc_end_evicting();
}

/// SplitMix64 (Steele, Lea and Flood, 2014): any number to well-mixed bits.
static inline uint64_t lc_mix(uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

static inline int lc_compare_doubles(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

/// Sorts `values`.
static inline double lc_quantile(double* values, int count, double share) {
  qsort(values, count, sizeof *values, lc_compare_doubles);
  return values[(int)(share * (count - 1))];
}

#endif
