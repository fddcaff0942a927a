// Runs the timed part of a program again and again, each time from the same data and cold caches.
// Options come from the environment; the report is lines of words on standard output.
#include <fenv.h>
#include <sys/resource.h>
#include <ucontext.h>

#include "parts.h"

enum { most_repetitions = 400, tlb_pages = 8192 };

static double launched, began, timed_since, strain_before;
static int repetitions, timing;

/// What the C library and the OpenMP runtime remember of a repetition.
static struct {
  char random[128];
  unsigned short random48[3];
  int threads;
} library, saved_library;

static void save_library(void) {
  setstate(library.random);  // This writes the generator's position into its state.
  memcpy(library.random48, seed48(library.random48), sizeof library.random48);
  library.threads = omp_get_max_threads();
  saved_library = library;
}

static void restore_library(void) {
  static char other[128];
  initstate(1, other, sizeof other);
  library = saved_library;
  setstate(library.random);
  seed48(library.random48);
  omp_set_num_threads(library.threads);
}

/// Also leaves the team awake, as it would be amid a program.
static void evict_translations(void) {
  static volatile char* pages;
  const size_t page_bytes = getpagesize();
  if (!pages) pages = lc_map(NULL, tlb_pages * page_bytes, 0);
#pragma omp parallel
  for (size_t page = 0; page < tlb_pages; ++page) (void)pages[page * page_bytes];
}

__attribute__((noreturn)) static void finish(void) {
  lc_profile_report();
  if (lc_policy_report) lc_policy_report();
  lc_memory_report();
  puts("done");
  fflush(stdout);
  _exit(0);
}

static int wants_another(void) {
  const double budget = lc_option("LOOPCAST_BUDGET_S");
  if (budget == 0 || repetitions == most_repetitions) return 0;
  // After a long setup, a second repetition is cheaper than a second process.
  const int setup_was_long = timed_since - launched > 1;
  if (repetitions == 1 && (lc_memory_grew() || setup_was_long)) return 1;
  return lc_now() - timed_since < budget;
}

// A run on ranks defines these two itself.
__attribute__((weak)) int lc_agree(int another) { return another; }
__attribute__((weak)) double lc_span(double seconds) { return seconds; }

int lc_begin(void) {
  if (repetitions == 0) {
    lc_memory_save();
    save_library();
    timed_since = lc_now();
  } else if (lc_agree(wants_another())) {
    lc_memory_restore();
  } else {
    finish();
  }
  restore_library();
  if (lc_policy_begin) lc_policy_begin();
  lc_memory_evict();
  strain_before = lc_team_strain();
  evict_translations();
  if (lc_option("LOOPCAST_PER_LOOP_THREADS")) lc_drop_pool();
  if (lc_option("LOOPCAST_ROUND_UP")) fesetround(FE_UPWARD);
  timing = 1;
  if (lc_policy_start_clock) lc_policy_start_clock();
  lc_now();  // Brings the clock's own code and data back.
  lc_profile_begin(began = lc_now());
  return 1;
}

int lc_is_timing(void) { return timing; }

void lc_end(void) {
  const double now = lc_now();
  timing = 0;
  lc_profile_end(now);
  ++repetitions;
  const double strain = lc_team_strain();
  printf("time %.9e %.4f\n", lc_span(now - began), strain > strain_before ? strain : strain_before);
}

void lc_exit(void) {
  if (!timing) lc_fail("the program called exit before it reached the entry");
  lc_end();
  puts("exited");
  finish();
}

void lc_drop_pool(void) {
  if (omp_get_level() == 0 && omp_pause_resource_all(omp_pause_hard) != 0) {
    lc_fail("this OpenMP runtime cannot end its threads; use pool=kept");
  }
}

int main(void) {
  launched = lc_now();
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  lc_flush_denormals();
  initstate(1, library.random, sizeof library.random);
  lc_memory_open();
  lc_initialize();
  if (lc_policy_begin) lc_policy_begin();

  // Local arrays may need far more than the stack that the shell allows.
  static ucontext_t outside, inside;
  getcontext(&inside);
  inside.uc_stack.ss_size = lc_option("LOOPCAST_STACK_BYTES");
  inside.uc_stack.ss_sp = lc_map(NULL, inside.uc_stack.ss_size, 0);
  inside.uc_link = &outside;
  makecontext(&inside, lc_drive, 0);
  swapcontext(&outside, &inside);
  lc_fail("the program ended before it reached the entry");
}
