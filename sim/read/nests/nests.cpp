#include "sim/read/nests/nests.hpp"

#include <algorithm>

#include "sim/read/program/work_limit.hpp"

namespace loopcast::reading {
namespace {

constexpr double least_nest_work = 128;
/// Recording an instruction takes about as long as interpreting so many.
constexpr std::int64_t recording_cost = 8;
constexpr std::int64_t free_spans = 4, longest_rest = 1 << 16;

}  // namespace

bool Nests::attempt(const LoopCode& loop, Thread& thread, History& history, double room) {
  std::int64_t* const r = thread.registers.data();
  const std::int64_t most = r[loop.left] - r[loop.window];
  if (most <= 0 || room < least_nest_work ||
      (history.work > 0 && history.work * static_cast<double>(most) < least_nest_work))
    return false;
  const std::uint64_t work_before = thread.work;
  std::int64_t done = 0;
  double saved = 0;
  const auto pays = [&] {
    return saved > static_cast<double>(recording_cost * recorder_.effort());
  };
  recorder_.start(loop, thread);
  for (int spans = 0; done < most && (spans < free_spans || pays()); ++spans) {
    const Recorder::Span span =
        recorder_.record(most - done, room - static_cast<double>(thread.work - work_before));
    history.work = span.work;
    const bool is_too_long =
        span.work >= longest(room) || is_past_limit(process_, loop, thread, span.work);
    if (span.iterations == 0 || is_too_long) break;
    recorder_.commit();
    done += span.iterations;
    saved += span.interpreted;
  }
  effort_ += recording_cost * recorder_.effort();
  history.is_poor = !pays() && history.work < longest(room);
  history.rest = history.next_rest = pays() ? 0 : std::min(2 * history.next_rest + 1, longest_rest);
  if (done == 0) return false;
  r[loop.counter] -= r[loop.step];
  r[loop.left] -= done - 1;
  return true;
}

}  // namespace loopcast::reading
