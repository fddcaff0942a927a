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
  std::string evidence =
      fmt::format("the threads idle for {} of the run on average, while one of them works alone",
                  percent(alone_s, result.time_s));
  if (!parts.empty()) {
    evidence += fmt::format("; serial loops take {} of the run: {}",
                            percent(in_loops_s, result.time_s), join(parts, "; "));
  }
  return {{.places = loops.empty() ? std::vector<Location>{{study.program().files[0].name}}
                                   : places_of(loops),
           .evidence = evidence,
           .remedies = {leaving_out(
               {Cost::SerialWork}, {},
               "share the serial work out among the threads. If that work is only the "
               "set-up of a run that is usually longer, time just the main part with --entry")},
           .stake_s = alone_s}};
}

}  // namespace loopcast::advice
