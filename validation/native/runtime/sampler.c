// Times single executions of innermost loops with their data in cache. Each sample runs in a forked
// copy, so repeating the loop cannot change what the program goes on to do.
#include <sys/wait.h>

#include "parts.h"

enum { trials = 9 };
static const double trial_s = 20e-6, patience_s = 0.03;

static struct {
  long interval, total;  ///< In iterations.
}* history;

static struct {
  int loop;
  long weight;  ///< The iterations that this sample stands for.
  double fence_s, best_s, strain;
} sample;

static double time_fence(void) {
  double times[trials];
  for (int trial = 0; trial < trials; ++trial) {
    const double start = lc_now();
    for (int at = 0; at < 500; ++at) LC_FENCE();
    times[trial] = (lc_now() - start) / 500;
  }
  return lc_quantile(times, trials, 0.5);
}

int lc_sample(int loop) {
  if (!lc_is_timing()) {
    lc_until[loop] = 0;
    return 0;
  }
  if (!history) history = lc_need(calloc(lc_loop_count, sizeof *history));
  sample.loop = loop;
  sample.weight = history[loop].interval - lc_until[loop];
  // Samples thin out geometrically: some thirty cover a billion iterations.
  history[loop].total += sample.weight;
  lc_until[loop] = history[loop].interval = history[loop].total / 2;

  const pid_t copy = fork();
  if (copy < 0) lc_fail("cannot fork");
  if (copy > 0) {
    waitpid(copy, NULL, 0);  // If the copy crashed, there is one sample fewer.
    return 0;
  }
  alarm(10);
  // Waiting a little for calm is cheaper than another run of the whole program.
  const double calm = lc_option("LOOPCAST_CALM_STRAIN"), end = lc_now() + patience_s;
  while ((sample.strain = lc_strain()) > calm && lc_now() < end) continue;
  sample.fence_s = time_fence();
  sample.best_s = 0;
  return 1;
}

long lc_trial(long iterations, int fenced) {
  static double started, times[trials];
  static long repeats;
  static int done;
  const double elapsed = lc_now() - started;
  if (repeats == 0) {
    repeats = 1;
    done = -1;  // The first pass fills the caches.
  } else if (done < 0) {
    done = 0;
  } else if (done == 0 && elapsed < trial_s) {
    repeats *= 2;
  } else {
    times[done++] = elapsed / repeats;
  }
  if (done < trials) {
    started = lc_now();
    return repeats;
  }
  const double each = (lc_quantile(times, trials, 0.25) - fenced * sample.fence_s) / iterations;
  if (each > 0 && (sample.best_s == 0 || each < sample.best_s)) sample.best_s = each;
  return repeats = 0;
}

void lc_sample_end(int innermost) {
  if (sample.best_s > 0) {
    const double strain = lc_strain();
    dprintf(STDOUT_FILENO, "sample %d %d %ld %.9e %.4f\n", innermost, sample.loop, sample.weight,
            sample.best_s, strain > sample.strain ? strain : sample.strain);
  }
  _exit(0);
}
