// The headers that loopcast supplies to clang in place of the system's.
#pragma once

#include <string_view>

namespace loopcast::c {

/// Where clang is told that they lie. There is no such folder.
inline constexpr std::string_view own_include_dir = "/loopcast-include";

/// omp.h, which clang may lack.
inline constexpr std::string_view omp_header = R"(#pragma once
typedef struct { int __held; } omp_lock_t;
typedef struct { long __held[2]; } omp_nest_lock_t;
typedef enum { omp_sched_static = 1, omp_sched_dynamic, omp_sched_guided, omp_sched_auto }
    omp_sched_t;
int omp_get_thread_num(void), omp_get_num_threads(void), omp_get_max_threads(void);
int omp_get_num_procs(void), omp_get_thread_limit(void), omp_in_parallel(void);
int omp_get_dynamic(void), omp_get_nested(void), omp_get_level(void);
void omp_set_num_threads(int), omp_set_dynamic(int), omp_set_nested(int);
void omp_set_max_active_levels(int);
void omp_set_schedule(omp_sched_t, int), omp_get_schedule(omp_sched_t *, int *);
double omp_get_wtime(void), omp_get_wtick(void);
void omp_init_lock(omp_lock_t *), omp_destroy_lock(omp_lock_t *);
void omp_set_lock(omp_lock_t *), omp_unset_lock(omp_lock_t *);
int omp_test_lock(omp_lock_t *);
void omp_init_nest_lock(omp_nest_lock_t *), omp_destroy_nest_lock(omp_nest_lock_t *);
void omp_set_nest_lock(omp_nest_lock_t *), omp_unset_nest_lock(omp_nest_lock_t *);
)";

/// An assert.h whose assert is a plain call.
inline constexpr std::string_view assert_header = R"(#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
void (assert)(int);
#define assert(...) (assert)(!!(__VA_ARGS__))
#endif
#define static_assert _Static_assert
)";

/// Defines the markers that `prepare_text` writes, and some library functions as __loopcast_NAME.
/// libclang does not give the type inside a sizeof, but it gives that of a cast. The two generators
/// keep their state in the program's memory, so they are read as C. They give glibc's numbers.
inline constexpr std::string_view prelude = R"(int __loopcast_omp(const char *);
#define __loopcast_text(...) #__VA_ARGS__
#define __loopcast_directive(...) while (__loopcast_omp(__loopcast_text(__VA_ARGS__)))
#define __loopcast_declaration(...) _Static_assert(1, __loopcast_text(__loopcast_omp __VA_ARGS__));
#define __GNUC_L 12
#define __GNUC_MINOR_L 2
#define __GNUC_PATCHLEVEL_L 0
#define __loopcast_paste(a, b) a##b
#define __loopcast_pragma(number) __loopcast_paste(__loopcast_pragma_, number)
#define __loopcast_report(number, text) \
  _Pragma(__loopcast_text(message("__loopcast_pragma_" __loopcast_text(number) " " text)))
#define _SizeL(...) sizeof(*(__typeof__(__VA_ARGS__) *)0)
static int __loopcast_rand_r(unsigned *__state) {
  unsigned __a = *__state * 1103515245 + 12345, __b = __a * 1103515245 + 12345;
  *__state = __b * 1103515245 + 12345;
  return (__a >> 16 & 2047) << 20 | (__b >> 16 & 1023) << 10 | (*__state >> 16 & 1023);
}
static double __loopcast_erand48(unsigned short *__state) {
  unsigned long __x = (unsigned long)__state[2] << 32 | (unsigned long)__state[1] << 16;
  __x = ((__x | __state[0]) * 0x5deece66d + 11) & 0xffffffffffff;
  __state[0] = __x, __state[1] = __x >> 16, __state[2] = __x >> 32;
  return __x * 0x1p-48;
}
)";

}  // namespace loopcast::c
