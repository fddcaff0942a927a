/* The C interface of loopcast::policy: loops that tune themselves. The library reads no clock; the
 * caller passes times, such as omp_get_wtime's. A function that makes an object gives NULL for a
 * bad argument or if memory runs out. */
#ifndef LOOPCAST_POLICY_H
#define LOOPCAST_POLICY_H

#ifdef __cplusplus
#define LOOPCAST_C extern "C"
#else
#define LOOPCAST_C
#endif

/* ---- Policies. Each serves one loop, and is called by one thread at a time. ---- */

struct loopcast_policy;

/* Tries every candidate, and keeps the fastest. */
LOOPCAST_C struct loopcast_policy* loopcast_k_ary(const long* candidates, int count);
/* Steps through the candidates until one is slower. */
LOOPCAST_C struct loopcast_policy* loopcast_iterative(const long* candidates, int count);
/* Chooses LOOPCAST_VERIFY, and then by the verdict LOOPCAST_WITH or LOOPCAST_WITHOUT. */
LOOPCAST_C struct loopcast_policy* loopcast_binary(void);
enum { LOOPCAST_WITHOUT, LOOPCAST_WITH, LOOPCAST_VERIFY };
/* k-ary selection among 0 (untiled), trips / 2, trips / 4 ... 16. */
LOOPCAST_C struct loopcast_policy* loopcast_tiling(void);
/* Chooses LOOPCAST_SERIAL or LOOPCAST_PARALLEL, given the serial time of one iteration. */
LOOPCAST_C struct loopcast_policy* loopcast_serialization(double iteration_s);
/* Chooses LOOPCAST_SPECULATE, and then by the verdict any of the four, until the inputs change. */
LOOPCAST_C struct loopcast_policy* loopcast_dependence_test(void);
enum { LOOPCAST_SERIAL, LOOPCAST_PARALLEL, LOOPCAST_ATOMIC, LOOPCAST_SPECULATE };

enum { LOOPCAST_INDEPENDENT, LOOPCAST_REDUCTION, LOOPCAST_PRIVATIZED, LOOPCAST_CONFLICT };

/* Before each execution. */
LOOPCAST_C long loopcast_decide(struct loopcast_policy* policy, long trips, int threads);
/* After it, one of these two. Neither is needed while loopcast_settled is true. */
LOOPCAST_C void loopcast_observe(struct loopcast_policy* policy, double elapsed_s);
LOOPCAST_C void loopcast_observe_verdict(struct loopcast_policy* policy, int verdict);
LOOPCAST_C int loopcast_settled(const struct loopcast_policy* policy);
/* Makes the policy decide afresh: after an index array was written, say. */
LOOPCAST_C void loopcast_inputs_changed(struct loopcast_policy* policy);
LOOPCAST_C void loopcast_policy_free(struct loopcast_policy* policy);

/* ---- Schedules. ---- */

struct loopcast_schedule;

/* static, dynamic, guided, trapezoid, factoring, awf, af or auto. `chunk` may be 0. */
LOOPCAST_C struct loopcast_schedule* loopcast_schedule_new(const char* name, long chunk);
/* Every thread of the team calls this until it gives 0. Otherwise the thread is to run the
 * iterations from *begin up to *end. */
LOOPCAST_C int loopcast_next_chunk(struct loopcast_schedule* schedule, int thread, int threads,
                                   long iterations, double now_s, long* begin, long* end);
LOOPCAST_C void loopcast_schedule_free(struct loopcast_schedule* schedule);

/* ---- Speculation: the LRPD test. ---- */

struct loopcast_speculation;

enum {
  LOOPCAST_READ,
  LOOPCAST_WRITE,
  LOOPCAST_MODIFY,  /* A read, and then a write. */
  LOOPCAST_SUM,     /* += or -= */
  LOOPCAST_PRODUCT, /* *= */
  LOOPCAST_SAVE     /* A write to an element that no other iteration can touch. */
};

LOOPCAST_C struct loopcast_speculation* loopcast_speculation_new(void);
LOOPCAST_C void loopcast_speculation_begin(struct loopcast_speculation* speculation, int threads);
/* Gives the address at which to make one access to an integer, a float or a double of so many
 * bytes. A statement must mark its reads before its write. */
LOOPCAST_C void* loopcast_access(struct loopcast_speculation* speculation, int thread,
                                 long iteration, int use, void* address, int bytes, int floating);
/* Gives the verdict. After LOOPCAST_CONFLICT the arrays are as before, and the loop must be run
 * serially. */
LOOPCAST_C int loopcast_speculation_end(struct loopcast_speculation* speculation);
LOOPCAST_C void loopcast_speculation_free(struct loopcast_speculation* speculation);

#endif
