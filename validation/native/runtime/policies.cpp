// The part of the harness that answers a program's calls to its policies. It is compiled with
// models/policy, for those programs that have any.
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "models/policy/dealer.hpp"
#include "models/policy/runtime.hpp"

extern "C" int omp_get_max_threads();
extern "C" int omp_get_num_threads();
extern "C" int omp_get_thread_num();

namespace loopcast::native {
namespace {

using namespace policy;

constexpr std::size_t most_logged = 4096;

double clock_s() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

/// As `encode_sites` wrote them.
std::vector<DecisionPoint> read_sites() {
  char* text = std::getenv("LOOPCAST_POLICIES");
  const auto number = [&] { return text != nullptr ? std::strtod(text, &text) : 0; };
  std::vector<DecisionPoint> sites(static_cast<std::size_t>(number()));
  for (DecisionPoint& site : sites) {
    site.kind = static_cast<DecisionPoint::Kind>(number());
    site.base_s = number();
    site.guard = static_cast<int>(number());
    site.choices.resize(static_cast<std::size_t>(number()));
    for (std::int64_t& choice : site.choices) choice = static_cast<std::int64_t>(number());
  }
  return sites;
}

/// Each repetition of the timed part starts with new policies.
struct Repetition {
  struct Dealt {
    int site = 0;
    std::unique_ptr<Dealer> dealer;
  };

  double began_s = clock_s();
  std::vector<DecisionPoint> sites = read_sites();
  Runtime runtime{sites, [this] { return clock_s() - began_s; }, true, most_logged};
  std::vector<Dealt> dealt;  ///< By loop.

  Repetition() {
    for (int site = 0; site < std::ssize(sites); ++site) {
      if (sites[site].kind != DecisionPoint::Kind::Schedule) continue;
      const auto loop = static_cast<std::size_t>(sites[site].choices[2]);
      if (dealt.size() <= loop) dealt.resize(loop + 1);
      dealt[loop] = {site,
                     std::make_unique<Dealer>(runtime.controller().schedule(site), most_logged)};
    }
  }
};

/// It is never destroyed, since a user's own program reports only as it is unloaded.
std::unique_ptr<Repetition>& current = *new std::unique_ptr<Repetition>;

}  // namespace

extern "C" {

void lc_policy_begin() { current = std::make_unique<Repetition>(); }

void lc_policy_start_clock() { current->began_s = clock_s(); }

long lc_policy_decide(long site, long trips, long threads, long inputs, long work) {
  const int team = threads > 0 ? static_cast<int>(threads) : omp_get_max_threads();
  return current->runtime
      .decide(static_cast<int>(site),
              {trips, team, static_cast<std::uint64_t>(inputs), static_cast<double>(work)})
      .value;
}

long lc_policy_observe(long site) { return current->runtime.observe(static_cast<int>(site)); }

long lc_policy_changed(long site) {
  current->runtime.changed(static_cast<int>(site));
  return 0;
}

long lc_policy_mark(long site, long iteration, long code, long address) {
  void* const element = std::bit_cast<void*>(address);
  return reinterpret_cast<long>(current->runtime.mark(static_cast<int>(site), omp_get_thread_num(),
                                                      iteration, code, element));
}

long lc_policy_conflicts(long site) { return current->runtime.conflicts(static_cast<int>(site)); }

int lc_policy_chunk(int loop, long iterations, long* begin, long* end) {
  const int threads = omp_get_num_threads();
  // Teams of one inside another region would all be at the dealer at once.
  if (threads == 1) return (*begin = std::exchange(*end, iterations)) < iterations;
  Dealer& dealer = *current->dealt[loop].dealer;
  const double now_s = dealer.needs_time() ? clock_s() - current->began_s : 0;
  const Chunk chunk = dealer.next({omp_get_thread_num(), threads, iterations, now_s});
  *begin = chunk.begin;
  *end = chunk.end;
  return !chunk.empty();
}

Controller* lc_policy_controller() { return &current->runtime.controller(); }

void lc_policy_print(FILE* out) {
  const Controller& controller = current->runtime.controller();
  for (const Record& record : controller.records()) {
    std::fprintf(out, "decision %d %ld %d %d %.17g %lu %lu %.17g\n", record.site,
                 record.choice.value, static_cast<int>(record.choice.phase),
                 static_cast<int>(record.verdict), record.time_s, record.executions,
                 record.iterations, record.elapsed_s);
  }
  for (const Call& call : controller.log()) {
    const Conditions& given = call.conditions;
    // The reader has only doubles, which hold 32 bits exactly.
    std::fprintf(out, "call %d %.17g %ld %d %lu %lu %.17g %ld %d\n", call.site, call.time_s,
                 given.trips, given.threads, given.inputs >> 32, given.inputs & 0xffffffff,
                 given.work, call.choice.value_or(-1), static_cast<int>(call.verdict));
  }
  for (const auto& [site, dealer] : current->dealt) {
    if (!dealer) continue;
    for (const auto& [request, chunk] : dealer->log()) {
      std::fprintf(out, "deal %d %d %d %ld %.17g %ld %ld\n", site, request.thread, request.threads,
                   request.iterations, request.now_s, chunk.begin, chunk.end);
    }
  }
}

void lc_policy_report() { lc_policy_print(stdout); }
}

}  // namespace loopcast::native
