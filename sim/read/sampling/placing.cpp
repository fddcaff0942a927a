#include "sim/read/sampling/placing.hpp"

#include <algorithm>

#include "sim/read/sampling/traits.hpp"

namespace loopcast::reading::sampling {
namespace {

using Mover = skeleton::Repetition::Mover;

constexpr std::uint64_t recording_effort = 2;

/// In bytes an iteration. References that stay put in `skipped` have all their pages by now.
std::int64_t fastest_mover(const LoopCode& loop, const LoopCode* skipped, const Thread& thread) {
  std::int64_t fastest = 1;
  for (const Mover& mover : loop.movers) {
    if (skipped != nullptr && skipped->node->loop.repetition &&
        std::ranges::count(skipped->movers, mover.reference, &Mover::reference) == 0)
      continue;
    fastest = std::max(fastest, std::abs(stride_of(mover, loop, thread)));
  }
  return fastest;
}

}  // namespace

void place_at_once(Context& context, const LoopCode& loop, Thread& thread) {
  const std::int64_t* const r = thread.registers.data();
  const std::int64_t most = r[loop.left] - r[loop.floor] - 1;
  if (!loop.node->loop.plain || most < 1 || !context.may_place()) return;
  jump(loop, thread, context.recorder.place_pages(loop, thread, most));
  context.placing_effort += recording_effort * context.recorder.effort();
}

void thin_out(Context& context, const LoopCode& loop, Thread& thread) {
  const skeleton::Loop& source = loop.node->loop;
  std::int64_t* const r = thread.registers.data();
  context.count_placing(true);
  place_at_once(context, loop, thread);
  std::int64_t stride = context.may_place() ? 1 : r[loop.left];
  if (source.repetition && source.period == 1 && !source.walk && context.may_place()) {
    stride = static_cast<std::int64_t>(context.node.homes.page_bytes()) /
             fastest_mover(loop, context.member(thread).placing, thread);
  }
  if (!loop.signals || context.process.roster.active == 1)
    jump(loop, thread, std::clamp<std::int64_t>(stride - 1, 0, r[loop.left] - 1));
  r[loop.window] = source.walk ? 0 : r[loop.left] - 1;
}

}  // namespace loopcast::reading::sampling
