#include "sim/execute/trace/references.hpp"

#include <algorithm>

#include "models/cache/geometry.hpp"

namespace loopcast::executing {

int References::find_slot(const Record& record, int index, int array, Way way) {
  using cost::Pattern;
  Frame& frame = *record.frame;
  const probes::Reference& source = frame.function->references[index];
  ReferenceState& state = frame.references[index];
  if (array != state.array) {
    // A reference in a function that several arrays are passed to keeps changing between them.
    std::swap(state, frame.earlier_references[index]);
    if (array != state.array) state = {.array = array};
    if (state.slots[way] >= 0 && way != Piled) return state.slots[way];
  }
  const std::array patterns{Pattern::Sequential, source.pattern,   Pattern::Piled,
                            Pattern::Scattered,  Pattern::Strided, Pattern::Nontemporal};
  const int slot = tree_.slot_for(tree_.site_of(frame, record.probe->site), array, patterns[way],
                                  source.in_place != 0, way == Piled ? pile_bytes_ : 0);
  if (updates(source))
    tree_.slots[slot].update_cycles = cost::update_cycles(
        machine_.core, source.special == probes::Reference::Special::UpdatesReal);
  return state.slots[way] = slot;
}

References::Walk References::walk(const Record& record, int index, Trail& trail, std::int64_t first,
                                  std::int64_t steps, std::uint64_t times) {
  const probes::Reference& reference = record.frame->function->references[index];
  auto stride = static_cast<std::int64_t>(record.words[reference.word + 1]);
  const std::uint64_t address = record.words[reference.word] + stride * first;
  std::uint64_t start = offset_of(address);
  std::uint64_t end = offset_of(address + stride * (steps - 1));
  if (start == 0 || end == 0) start = end = stride = 0;
  // The prefetcher sees the whole loop, however few of its trips fall into this turn.
  const bool is_followed =
      prefetcher_.follows(stride, static_cast<std::int64_t>(record.words[1]) * record.probe->copies,
                          static_cast<std::int64_t>(start - stride * first - trail.last));
  const bool strides = trail.move_to(end) && follows_leaps_;
  const Way way = passes_by(reference)                            ? Nontemporal
                  : cost::is_piled(stride, way_bytes_)            ? Piled
                  : is_followed                                   ? Followed
                  : std::abs(stride) < cost::first_line(machine_) ? (strides ? Striding : Short)
                                                                  : Leaping;
  if (way == Piled && cost::is_power_of_two(way_bytes_)) {
    ReferenceState& state = record.frame->references[index];
    pile_bytes_ = stride & -stride;
    if (state.slots[Piled] >= 0 && tree_.slots[state.slots[Piled]].pile_bytes != pile_bytes_)
      state.slots[Piled] = -1;
  }
  return {{start, stride, tag_for(record, reference, index, start, way, steps * times)},
          std::max(start, end)};
}

}  // namespace loopcast::executing
