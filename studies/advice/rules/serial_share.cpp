// One thread of an executed program works while the others idle.
#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "studies/advice/rules.hpp"

namespace loopcast::advice {

Findings serial_share(Study& study) {
  const Result& result = study.result();
  const double alone_s = time_in(result.causes, {"serial"});
  if (study.threads() == 1 || alone_s < 0.1 * result.time_s) return {};
  // While one thread works alone, all the others' time is `serial`.
  const double wholly = 0.98 * (study.threads() - 1) / study.threads();
  const auto is_serial = [&](const LoopResult* loop) {
    return !loop->parallel && time_in(loop->causes, {"serial"}) >= wholly * loop->time_s;
  };
  Loops loops;
  for (const LoopResult& loop : result.loops) {
    if (std::ranges::count_if(enclosing(result, loop), is_serial) == 1 && is_serial(&loop))
      loops.push_back(&loop);
  }
  std::ranges::stable_sort(loops, std::greater(), &LoopResult::time_s);
  const double in_loops_s = sum_over(loops, &LoopResult::time_s);
  loops.resize(std::min<std::size_t>(loops.size(), 3));
  std::erase_if(
      loops, [&](const LoopResult* loop) { return loop->time_s < least_gain / 3 * result.time_s; });
  std::vector<std::string> parts;
  for (const LoopResult* loop : loops) {
    parts.push_back(fmt::format("{} at {}, mostly for {}", percent(loop->time_s, result.time_s),
                                loop->label, main_cause(*loop)));
  }
  return {
      {.places = loops.empty() ? std::vector<Location>{{study.program().files[0].name}}
                               : places_of(loops),
       .evidence = fmt::format("threads have no part in {} of the run, and serial loops take {}{}",
                               percent(alone_s, result.time_s), percent(in_loops_s, result.time_s),
                               parts.empty() ? "" : ": " + join(parts, "; ")),
       .remedies = {leaving_out(
           {Cost::SerialWork}, {},
           "share the serial work out among the threads. If it only sets up a "
           "run that is usually longer, name the part that counts with --entry")},
       .stake_s = alone_s}};
}

}  // namespace loopcast::advice
