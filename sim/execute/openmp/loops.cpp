// Worksharing loops, whose chunks the node deals, and the order among their iterations.
#include "sim/execute/openmp/openmp.hpp"

namespace loopcast::executing {
namespace {

/// The numbers of libomp's `sched_type`.
enum ScheduleCode {
  StaticChunked = 33,
  Static,
  Dynamic,
  Guided,
  FromControls,
  Automatic,
  StaticForSimd = 45,
  GuidedForSimd,
  FromControlsForSimd,
  FirstOrdered = 65,
  LastOrdered = 70,
  DistributeChunked = 91,
  Distribute,
};

constexpr int kind_mask = 0xffff;  ///< The rest are modifiers such as `monotonic`.
constexpr int sections_flag = 0x400;

/// The start of libomp's `ident_t`.
struct Place {
  int reserved, flags;
};

struct Bounds {
  std::int64_t first = 0, last = 0;
  bool has_last = false;
};

node::SharedLoop schedule_for(int kind, std::int64_t chunk, const Controls& controls) {
  if (kind == FromControls || kind == FromControlsForSimd) {
    constexpr std::array names{"runtime", "static", "dynamic", "guided", "auto"};
    return {.schedule = names[controls.schedule], .chunk = controls.chunk};
  }
  if (kind == Static || kind == Automatic || kind == StaticForSimd) return {.schedule = "static"};
  return {.schedule = kind == StaticChunked ? "static"
                      : kind == Dynamic     ? "dynamic"
                                            : "guided",
          .chunk = std::max<std::int64_t>(chunk, 1)};
}

template <class Counter>
void share(Execution& run, const Place* place, int kind, Counter first, Counter last,
           std::int64_t step, std::int64_t chunk) {
  using Distance = std::make_unsigned_t<Counter>;
  Member& member = member_of(run);
  LoopShare& own = member.loop = {.call = run.call(),
                                  .first = static_cast<std::int64_t>(first),
                                  .step = step,
                                  .counter_bytes = sizeof first,
                                  .open = true};
  if (step > 0 ? first <= last : last <= first) {
    const Distance distance =
        step > 0 ? static_cast<Distance>(last) - first : static_cast<Distance>(first) - last;
    own.iterations = static_cast<std::int64_t>(distance / std::abs(step)) + 1;
  }
  own.ordered = kind >= FirstOrdered && kind <= LastOrdered;
  node::SharedLoop loop = schedule_for(own.ordered ? kind - FirstOrdered + StaticChunked : kind,
                                       chunk, member.controls);
  loop.loop = run.scheduler.tree.call_of(control().link).loop;
  loop.iterations = own.iterations;
  // Only clang says which of its loops are sections.
  loop.fixed = (place != nullptr && (place->flags & sections_flag) != 0) ||
               (loop.loop < 0 && run.point.build->fortran);
  if (member.rank == 0 && loop.loop >= 0)
    run.scheduler.tree.note_shared(own.call.site, own.iterations);
  if (member.region->first_iterations < 0) member.region->first_iterations = own.iterations;
  if (own.ordered) ++member.orderings;
  run.scheduler.on_each_node([&](node::Node& on, node::Thread& thread) {
    on.worksharing.share(thread, loop, own.call.site);
  });
}

void leave_ordering(Member& member) {
  Region& region = *member.region;
  if (++region.orderings[member.orderings].finished == region.size())
    region.orderings.erase(member.orderings);
}

std::optional<Bounds> next_chunk(Execution& run) {
  Member& member = member_of(run);
  LoopShare& own = member.loop;
  if (!own.open) return {};
  node::Worksharing& worksharing = run.node().worksharing;
  const int site = own.call.site;
  policy::Chunk chunk;
  const auto take = [&] {
    chunk = worksharing.next_chunk(run.thread(), site);
    run.scheduler.followers.mirror(run.thread(), [&](node::Node& on, node::Thread& thread) {
      on.worksharing.next_chunk(thread, site);
    });
  };
  const auto run_ahead = [&] {
    const bool may =
        !own.ordered && worksharing.has_rounds_left(run.thread(), 4 * RunAhead::calls_per_check);
    return may ? run.scheduler.run_ahead(site) : std::nullopt;
  };
  if (!worksharing.chunks_are_shared(run.thread()) ||
      (member.region->size() == 1 && !run.point.plan)) {
    take();
  } else if (const std::optional<double> usual_s = run_ahead()) {
    chunk = worksharing.next_chunk(run.thread(), site, usual_s);
  } else {
    run.scheduler.in_order(site, false, take);
  }
  own.iteration = chunk.begin;
  own.open = !chunk.empty();
  if (!own.open && own.ordered) leave_ordering(member);
  if (!own.open) return {};
  return Bounds{own.first + chunk.begin * own.step, own.first + (chunk.end - 1) * own.step,
                chunk.end == own.iterations};
}

/// The compiler's code may step on by `stride` to further chunks. That leads past the end here, so
/// that it comes to ask for each.
template <class Counter>
int next_static(Execution& run, int* has_last, Counter* first, Counter* last,
                std::make_signed_t<Counter>* stride) {
  const std::optional<Bounds> chunk = next_chunk(run);
  if (!chunk) return 0;
  const LoopShare& own = member_of(run).loop;
  *first = static_cast<Counter>(chunk->first);
  *last = static_cast<Counter>(chunk->last);
  *stride = static_cast<std::make_signed_t<Counter>>(own.first + own.iterations * own.step -
                                                     chunk->first);
  *has_last = chunk->has_last ? 1 : 0;
  return 1;
}

template <class Counter, class Step = std::make_signed_t<Counter>>
void begin_static(Execution& run, const Place* place, int /*thread*/, int kind, int* has_last,
                  Counter* first, Counter* last, Step* stride, Step step, Step chunk) {
  kind &= kind_mask;
  *has_last = kind == Distribute || kind == DistributeChunked ? 1 : 0;
  *stride = static_cast<Step>(*last - *first + step);
  if (*has_last != 0) return;  // The one team has it all.
  share(run, place, kind, *first, *last, step, chunk);
  if (next_static(run, has_last, first, last, stride) != 0) return;
  *first = static_cast<Counter>(*last + step);
  *stride = step;
}

int more_static(Execution& run, int* has_last, void* first, void* last, void* stride) {
  const auto next = [&]<class Counter>(Counter* typed) {
    return next_static(run, has_last, typed, static_cast<Counter*>(last),
                       static_cast<Counter*>(stride));
  };
  return member_of(run).loop.counter_bytes == 4 ? next(static_cast<std::int32_t*>(first))
                                                : next(static_cast<std::int64_t*>(first));
}

template <class Counter, class Step = std::make_signed_t<Counter>>
void begin_dynamic(Execution& run, const Place* place, int /*thread*/, int kind, Counter first,
                   Counter last, Step step, Step chunk) {
  share(run, place, kind & kind_mask, first, last, step, chunk);
}

template <class Counter>
int next_dynamic(Execution& run, const Place* /*place*/, int /*thread*/, int* has_last,
                 Counter* first, Counter* last, std::make_signed_t<Counter>* step) {
  if (next_static(run, has_last, first, last, step) == 0) return 0;
  *step = static_cast<std::make_signed_t<Counter>>(member_of(run).loop.step);
  return 1;
}

/// Waits until that iteration has let its successors go. With `once`, no other will ask for it.
void await_iteration(Execution& run, const std::vector<std::int64_t>& iteration, bool once) {
  const Member& member = member_of(run);
  if (member.region->size() == 1) return;
  run.scheduler.await_order();
  Ordering& ordering = member.region->orderings[member.orderings];
  const Runtime& costs = run.point.machine.runtime;
  if (ordering.posted.contains(iteration)) {
    run.spend(
        std::max(ordering.posted.at(iteration) - run.node().clocks.now(run.thread().number), 0.0) +
            costs.lock.at(1),
        cost::Locks, ThreadState::Synchronizing);
  } else {
    ordering.waiting.emplace(iteration, &run.thread());
    run.node().team.wait(run.thread(), run.call());
    run.scheduler.block();
  }
  if (once) ordering.posted.erase(iteration);
}

void post_iteration(Execution& run, const std::vector<std::int64_t>& iteration) {
  const Member& member = member_of(run);
  if (member.region->size() == 1) return;
  run.scheduler.pause();
  run.scheduler.followers.give_up();
  Ordering& ordering = member.region->orderings[member.orderings];
  const double now_s = ordering.posted[iteration] = run.node().clocks.now(run.thread().number);
  while (const auto waiter = ordering.waiting.extract(iteration))
    run.node().team.wake(*waiter.mapped(),
                         now_s + run.point.machine.runtime.lock.at(member.region->size()),
                         cost::Locks);
}

void begin_ordered(Execution& run) {
  const LoopShare& own = member_of(run).loop;
  if (own.ordered && own.iteration > 0) await_iteration(run, {own.iteration - 1}, true);
}

void end_ordered(Execution& run) {
  LoopShare& own = member_of(run).loop;
  own.passed_on = true;
  if (own.ordered) post_iteration(run, {own.iteration});
}

/// An iteration that had no ordered part still takes its turn.
void end_iteration(Execution& run) {
  LoopShare& own = member_of(run).loop;
  if (!own.passed_on) {
    begin_ordered(run);
    end_ordered(run);
  }
  own.passed_on = false;
  ++own.iteration;
}

struct Dimension {
  std::int64_t first, last, step;
};

void begin_across(Execution& run, const Place* /*place*/, int /*thread*/, int count,
                  const Dimension* dimensions) {
  Member& member = member_of(run);
  ++member.orderings;
  member.bounds.clear();
  for (const Dimension& one : std::span(dimensions, count))
    member.bounds.emplace_back(std::minmax(one.first, one.last));
}

void await_across(Execution& run, const Place* /*place*/, int /*thread*/,
                  const std::int64_t* indices) {
  const auto& bounds = member_of(run).bounds;
  for (std::size_t at = 0; at < bounds.size(); ++at) {
    // The compilers give a loop's trips for its last index.
    if (indices[at] < bounds[at].first || indices[at] >= bounds[at].second) return;
  }
  await_iteration(run, {indices, indices + bounds.size()}, false);
}

void post_across(Execution& run, const Place* /*place*/, int /*thread*/,
                 const std::int64_t* indices) {
  post_iteration(run, {indices, indices + member_of(run).bounds.size()});
}

void end_across(Execution& run) { leave_ordering(member_of(run)); }

}  // namespace

std::vector<Hook> loop_hooks() {
  return {hook<begin_static<std::int32_t>>("__kmpc_for_static_init_4"),
          hook<begin_static<std::uint32_t>>("__kmpc_for_static_init_4u"),
          hook<begin_static<std::int64_t>>("__kmpc_for_static_init_8"),
          hook<begin_static<std::uint64_t>>("__kmpc_for_static_init_8u"),
          hook<more_static>("__loopcast_more"),
          constant_hook("__kmpc_for_static_fini"),
          hook<begin_dynamic<std::int32_t>>("__kmpc_dispatch_init_4"),
          hook<begin_dynamic<std::uint32_t>>("__kmpc_dispatch_init_4u"),
          hook<begin_dynamic<std::int64_t>>("__kmpc_dispatch_init_8"),
          hook<begin_dynamic<std::uint64_t>>("__kmpc_dispatch_init_8u"),
          hook<next_dynamic<std::int32_t>>("__kmpc_dispatch_next_4"),
          hook<next_dynamic<std::uint32_t>>("__kmpc_dispatch_next_4u"),
          hook<next_dynamic<std::int64_t>>("__kmpc_dispatch_next_8"),
          hook<next_dynamic<std::uint64_t>>("__kmpc_dispatch_next_8u"),
          hook<end_iteration>("__kmpc_dispatch_fini_4"),
          hook<end_iteration>("__kmpc_dispatch_fini_4u"),
          hook<end_iteration>("__kmpc_dispatch_fini_8"),
          hook<end_iteration>("__kmpc_dispatch_fini_8u"),
          constant_hook("__kmpc_dispatch_deinit"),
          hook<begin_ordered>("__kmpc_ordered"),
          hook<end_ordered>("__kmpc_end_ordered"),
          hook<begin_across>("__kmpc_doacross_init"),
          hook<await_across>("__kmpc_doacross_wait"),
          hook<post_across>("__kmpc_doacross_post"),
          hook<end_across>("__kmpc_doacross_fini")};
}

}  // namespace loopcast::executing
