// Stands between a user's own program and the real OpenMP runtime, and has the settings and the
// policies choose its teams and its chunks. It is linked with
// validation/native/runtime/policies.cpp.
#include <dlfcn.h>

#include <cstdio>
#include <iomanip>
#include <map>
#include <sstream>
#include <string>
#include <unordered_map>

#include "models/policy/region.hpp"

extern "C" {
int omp_get_level();
int omp_get_max_threads();
int omp_get_thread_num();
int __kmpc_global_thread_num(void*);
void __kmpc_push_num_threads(void*, int, int);
void __kmpc_for_static_fini(void*, int);
void lc_policy_begin();
void lc_policy_print(FILE*);
int lc_policy_chunk(int loop, long iterations, long* begin, long* end);
loopcast::policy::Controller* lc_policy_controller();
}

namespace loopcast::native::steering {

/// The numbers of libomp's `sched_type`.
enum Kind {
  StaticChunked = 33,
  Static,
  Dynamic,
  Guided,
  FirstOrdered = 65,
  LastOrdered = 70,
  FirstDistribute = 91
};
constexpr int kind_mask = 0xffff, monotonic = 1 << 29;

struct LoopRule {
  int loop = -1;  ///< If one of loopcast's own schedules deals it out.
  int kind = 0;   ///< 0 for the source's.
  long chunk = 0;
};

struct SteeredRegion {
  policy::RegionRule rule;
  int set_threads = 0;
  policy::Region region;
};

/// By FILE:LINE, as `encode_steering` wrote them.
struct Rules {
  std::map<std::string, LoopRule> loops;
  std::map<std::string, SteeredRegion> regions;
  std::map<int, const SteeredRegion*> first_of_step;  ///< By guard.

  Rules() {
    std::istringstream text(std::getenv("LOOPCAST_STEERING"));
    for (std::string word, place; text >> word >> std::quoted(place);) {
      if (word == "loop") {
        LoopRule& own = loops[place];
        text >> own.loop >> own.kind >> own.chunk;
      } else {
        SteeredRegion& own = regions[place];
        text >> own.rule.threads >> own.rule.serial >> own.rule.site >> own.rule.guard >>
            own.set_threads >> own.region.is_probe;
      }
    }
    lc_policy_begin();
    using Reporter = void (*)(FILE*);
    *static_cast<Reporter*>(dlsym(RTLD_DEFAULT, "loopcast_reporter")) = lc_policy_print;
  }
};

Rules& rules() {
  static Rules& all = *new Rules;
  return all;
}

/// Null if the place has no rule. Its text stays where it is, so each is looked up only once.
template <class Rule>
Rule* rule_at(std::map<std::string, Rule>& all, const char* place) {
  thread_local std::unordered_map<const char*, Rule*> known;
  const auto [entry, added] = known.try_emplace(place);
  if (added && all.contains(place)) entry->second = &all.at(place);
  return entry->second;
}

/// A thread's share of one execution of a loop.
struct Share {
  enum { AsWritten, Dispatched, Dealt } way = AsWritten;
  void* place = nullptr;
  int thread = 0, loop = 0;
  long first = 0, step = 1, iterations = 0, begin = 0, end = 0;
  int (*more)(int*, void*, void*, void*) = nullptr;
};

thread_local std::vector<Share> shares;  ///< One for each level of nesting.
thread_local const LoopRule* next_rule = nullptr;
thread_local int asked_threads = 0;
long first_iterations = -1;  ///< Of the first loop in the outermost region.

/// The real runtime's functions for one type of counter.
template <class Counter, auto init_function, auto next_function>
struct Loops {
  using Step = std::make_signed_t<Counter>;

  /// Whether the loop is now dispatched or dealt; if not, the caller starts it as written.
  static bool begin(void* place, int thread, int given_kind, Counter first, Counter last, Step step,
                    Step chunk) {
    Share& share = shares.emplace_back(
        Share{.place = place, .thread = thread, .first = static_cast<long>(first), .step = step});
    using Distance = std::make_unsigned_t<Counter>;
    if (step > 0 ? first <= last : last <= first)
      share.iterations = static_cast<long>((step > 0 ? static_cast<Distance>(last) - first
                                                     : static_cast<Distance>(first) - last) /
                                           std::abs(step)) +
                         1;
    if (omp_get_level() == 1 && omp_get_thread_num() == 0 && first_iterations < 0)
      first_iterations = share.iterations;
    int kind = given_kind & kind_mask;
    const bool ordered = kind >= FirstOrdered && kind <= LastOrdered;
    const LoopRule* const rule = std::exchange(next_rule, nullptr);
    if (rule == nullptr || kind >= FirstDistribute) return false;
    if (rule->loop >= 0) {
      if (ordered || omp_get_level() > 1) return false;
      share.way = Share::Dealt;
      share.loop = rule->loop;
      return true;
    }
    if (ordered) kind += StaticChunked - FirstOrdered;
    if (rule->kind != 0) kind = rule->kind;
    if (rule->kind != 0 || rule->chunk > 0) chunk = static_cast<Step>(std::max(rule->chunk, 1L));
    if (kind == Static && rule->chunk > 0) kind = StaticChunked;
    share.way = Share::Dispatched;
    init_function(
        place, thread,
        (ordered ? kind + FirstOrdered - StaticChunked : kind) | (kind > Static ? monotonic : 0),
        first, last, step, chunk);
    return true;
  }

  static int next(int* has_last, Counter* first, Counter* last, Step* step) {
    Share& share = shares.back();
    if (share.way != Share::Dealt)
      return next_function(share.place, share.thread, has_last, first, last, step);
    if (lc_policy_chunk(share.loop, share.iterations, &share.begin, &share.end) == 0) return 0;
    *first = static_cast<Counter>(share.first + share.begin * share.step);
    *last = static_cast<Counter>(share.first + (share.end - 1) * share.step);
    *step = static_cast<Step>(share.step);
    *has_last = share.end == share.iterations ? 1 : 0;
    return 1;
  }

  /// A static loop's code may step on by `stride` to further chunks, which here leads past its end.
  static int more(int* has_last, void* first, void* last, void* stride) {
    Counter from = 0, to = 0;
    Step step = 0;
    int is_last = 0;
    if (next(&is_last, &from, &to, &step) == 0) {
      shares.back().more = nullptr;
      return 0;
    }
    const Share& share = shares.back();
    *has_last = is_last;
    *static_cast<Counter*>(first) = from;
    *static_cast<Counter*>(last) = to;
    *static_cast<Step*>(stride) =
        static_cast<Step>(share.first + share.iterations * share.step - static_cast<long>(from));
    return 1;
  }

  static bool begin_static(void* place, int thread, int kind, int* has_last, Counter* first,
                           Counter* last, Step* stride, Step step, Step chunk) {
    if (!begin(place, thread, kind, *first, *last, step, chunk)) return false;
    shares.back().more = more;
    if (more(has_last, first, last, stride) != 0) return true;
    *has_last = 0;
    *first = static_cast<Counter>(*last + step);
    *stride = step;
    return true;
  }
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define LOOPCAST_LOOPS(suffix, Counter, Step)                                                      \
  void __kmpc_for_static_init_##suffix(void*, int, int, int*, Counter*, Counter*, Step*, Step,     \
                                       Step);                                                      \
  void __kmpc_dispatch_init_##suffix(void*, int, int, Counter, Counter, Step, Step);               \
  int __kmpc_dispatch_next_##suffix(void*, int, int*, Counter*, Counter*, Step*);                  \
  using Loops##suffix =                                                                            \
      Loops<Counter, __kmpc_dispatch_init_##suffix, __kmpc_dispatch_next_##suffix>;                \
  void __loopcast_for_static_init_##suffix(void* place, int thread, int kind, int* has_last,       \
                                           Counter* first, Counter* last, Step* stride, Step step, \
                                           Step chunk) {                                           \
    if (!Loops##suffix::begin_static(place, thread, kind, has_last, first, last, stride, step,     \
                                     chunk))                                                       \
      __kmpc_for_static_init_##suffix(place, thread, kind, has_last, first, last, stride, step,    \
                                      chunk);                                                      \
  }                                                                                                \
  void __loopcast_dispatch_init_##suffix(void* place, int thread, int kind, Counter first,         \
                                         Counter last, Step step, Step chunk) {                    \
    if (!Loops##suffix::begin(place, thread, kind, first, last, step, chunk))                      \
      __kmpc_dispatch_init_##suffix(place, thread, kind, first, last, step, chunk);                \
  }                                                                                                \
  int __loopcast_dispatch_next_##suffix(void*, int, int* has_last, Counter* first, Counter* last,  \
                                        Step* step) {                                              \
    const int found = Loops##suffix::next(has_last, first, last, step);                            \
    if (found == 0) shares.pop_back();                                                             \
    return found;                                                                                  \
  }

extern "C" {

LOOPCAST_LOOPS(4, std::int32_t, std::int32_t)
LOOPCAST_LOOPS(4u, std::uint32_t, std::int32_t)
LOOPCAST_LOOPS(8, std::int64_t, std::int64_t)
LOOPCAST_LOOPS(8u, std::uint64_t, std::int64_t)
// NOLINTEND(bugprone-macro-parentheses)

void __loopcast_loop_at(const char* place) { next_rule = rule_at(rules().loops, place); }

int __loopcast_more(int* has_last, void* first, void* last, void* stride) {
  return shares.back().more != nullptr ? shares.back().more(has_last, first, last, stride) : 0;
}

void __loopcast_for_static_fini(void* place, int thread) {
  if (shares.back().way == Share::AsWritten) __kmpc_for_static_fini(place, thread);
  shares.pop_back();
}

void __loopcast_dispatch_deinit(void* /*place*/, int /*thread*/) {}

void __loopcast_push_num_threads(void* place, int thread, int count) {
  __kmpc_push_num_threads(place, thread, asked_threads = count);
}

/// A time step is taken to begin whenever its first region comes round.
void __loopcast_fork_at(const char* place) {
  const int asked = std::exchange(asked_threads, 0);
  SteeredRegion* const own = rule_at(rules().regions, place);
  if (own == nullptr) return;
  int threads = own->set_threads;
  if (omp_get_level() == 0) {
    policy::Controller* const controller = lc_policy_controller();
    if (const int guard = own->rule.guard; guard >= 0) {
      const auto [first, added] = rules().first_of_step.try_emplace(guard, own);
      if (first->second == own && !added) controller->observe(guard);
      if (first->second == own) controller->decide(guard, {});
    }
    first_iterations = -1;
    threads = own->region.begin(controller, own->rule, asked > 0 ? asked : omp_get_max_threads(),
                                asked > 0, own->set_threads);
  }
  if (threads > 0) __kmpc_push_num_threads(nullptr, __kmpc_global_thread_num(nullptr), threads);
}

void __loopcast_join_at(const char* place) {
  SteeredRegion* const own = rule_at(rules().regions, place);
  if (own != nullptr && omp_get_level() == 0)
    own->region.end(lc_policy_controller(), first_iterations);
}
}

}  // namespace loopcast::native::steering
