#include "sim/execute/trace/tracer.hpp"

#include <bit>

#include "models/cache/memory_system.hpp"

namespace loopcast::executing {
namespace {

using probes::Probe;
using Special = probes::Reference::Special;

constexpr std::uint64_t kAccessEffort = 6, kBranchEffort = 12, kWalkEffort = 50, kStreamEffort = 35;

bool updates(const probes::Reference& reference) {
  return reference.special == Special::UpdatesInteger || reference.special == Special::UpdatesReal;
}

}  // namespace

Tracer::Tracer(const Machine& machine, CallTree& tree, node::State& state, const Arena& arena,
               cost::Homes& homes)
    : machine_(machine),
      homes_(homes),
      prefetcher_(machine.core.prefetch_reach, machine.core.prefetch_training,
                  cost::first_line(machine)),
      tree_(tree),
      state_(state),
      arena_(arena),
      line_shift_(std::countr_zero(static_cast<unsigned>(cost::first_line(machine)))),
      line_(cost::first_line(machine)),
      way_bytes_(cost::way_bytes(machine)),
      follows_leaps_(machine.core.prefetch_leaps > 0) {}

void Tracer::select(int core) {
  if (core >= std::ssize(predictors_)) predictors_.resize(core + 1);
  if (!predictors_[core])
    predictors_[core] = std::make_unique<cost::BranchPredictor>(machine_.core);
  core_ = core;
  predictor_ = predictors_[core].get();
}

inline Trail* Tracer::trails_of(Frame& frame) const {
  if (core_ >= std::ssize(frame.trails)) [[unlikely]]
    frame.trails.resize(core_ + 1);
  std::vector<Trail>& own = frame.trails[core_];
  if (own.empty()) [[unlikely]]
    own.resize(frame.references.size());
  return own.data();
}

inline cost::Event Tracer::tag_for(Frame& frame, const Probe& probe, int reference,
                                   std::uint64_t offset, Way way, double accesses) {
  const probes::Reference& source = frame.function->references[reference];
  ReferenceState& state = frame.references[reference];
  const int array = tree_.array_map.at(offset);
  if (array != state.array) [[unlikely]]
    state = {.array = array};
  int& slot = state.slots[way];
  if (slot < 0) [[unlikely]] {
    using cost::Pattern;
    const std::array patterns{Pattern::Sequential, source.pattern,   Pattern::Piled,
                              Pattern::Scattered,  Pattern::Strided, Pattern::Nontemporal};
    slot = tree_.slot_for(tree_.site_of(frame, probe.site), array, patterns[way],
                          source.in_place != 0);
    if (updates(source))
      tree_.slots[slot].update_cycles =
          cost::update_cycles(machine_.core, source.special == Special::UpdatesReal);
  }
  tree_.slot_accesses[slot] += accesses;
  return static_cast<cost::Event>(slot) << cost::kKindBits | source.writes;
}

void Tracer::write_around(const cost::Stream& stream, std::int64_t steps, int bytes) {
  const std::int64_t line = cost::largest_line(machine_);
  const std::int64_t lines = (unwritten_bytes_ + steps * bytes) / line;
  unwritten_bytes_ += steps * bytes - lines * line;
  node::Activity& activity = tree_.activity;
  for (std::int64_t at = 0; at < lines; ++at) {
    cost::Event event = (stream.at(at * steps / lines) & ~cost::kKindMask) | cost::kWriteBack;
    homes_.serve({&event, 1}, core_,
                 {activity.slots.data(), state_.slot_width, activity.domain_bytes.data()});
  }
  effort_ += kAccessEffort * lines;
}

inline void Tracer::access(Frame& frame, const Probe& probe, const std::uint64_t* record) {
  cost::MemorySystem& memory = *state_.memory;
  Trail* const trails = trails_of(frame);
  for (int index = probe.first_reference; index < probe.first_reference + probe.references;
       ++index) {
    const probes::Reference& reference = frame.function->references[index];
    const std::uint64_t offset = offset_of(record[reference.word] + reference.offset);
    if (passes_by(reference)) [[unlikely]] {
      write_around(
          {offset, 0, tag_for(frame, probe, index, offset, Nontemporal, reference.elements)}, 1,
          reference.bytes);
      continue;
    }
    const auto line = static_cast<std::int64_t>(offset >> line_shift_);
    const auto leap = static_cast<std::int64_t>(offset - trails[index].last);
    const bool strides = trails[index].move_to(offset) && follows_leaps_ &&
                         reference.pattern == cost::Pattern::Scattered;
    const bool near =
        prefetcher_.is_near(leap) || prefetcher_.is_near(std::abs(leap) - reference.reach);
    const cost::Event tag = tag_for(frame, probe, index, offset,
                                    near      ? Followed
                                    : strides ? Striding
                                              : Leaping,
                                    reference.elements);
    memory.access(offset << cost::kAddressShift | tag);
    if (updates(reference)) memory.update(offset << cost::kAddressShift | tag);
    for (std::uint64_t next = (line + 1) << line_shift_; next < offset + reference.bytes;
         next += line_)
      memory.access(next << cost::kAddressShift | tag);
  }
  effort_ += kAccessEffort * probe.references;
}

/// The core model itself takes the end of a long loop for a surprise.
inline void Tracer::predict(Frame& frame, const Probe& probe, const std::uint64_t* record) {
  const probes::Site& site = frame.function->sites[probe.site];
  const auto address = static_cast<std::uint32_t>((frame.function->salt << 12) +
                                                  (&probe - frame.function->probes.data()));
  const bool is_loop = probe.kind == Probe::Kind::Loop;
  const std::uint64_t outcome = record[is_loop ? 1 : probe.words - 1];
  if (is_loop && std::cmp_greater(outcome, machine_.core.branch_history)) return;
  const bool wrong =
      probe.kind == Probe::Kind::Branch
          ? predictor_->branch(address, outcome != 0)
          : predictor_->value(address, outcome >> 32 == 0 ? outcome : offset_of(outcome));
  frame.words[site.counters + 1 + site.parts.size()] += wrong ? 1 : 0;
  effort_ += kBranchEffort;
}

void Tracer::walk(Frame& frame, const Probe& probe, const std::uint64_t* record, std::int64_t first,
                  std::int64_t trips) {
  const std::int64_t steps = trips * probe.copies;
  if (steps == 0 || probe.references == 0) return;
  Trail* const trails = trails_of(frame);
  streams_.clear();
  ends_.clear();
  for (int index = probe.first_reference; index < probe.first_reference + probe.references;
       ++index) {
    const probes::Reference& reference = frame.function->references[index];
    auto stride = static_cast<std::int64_t>(record[reference.word + 1]);
    const std::uint64_t address = record[reference.word] + stride * first * probe.copies;
    std::uint64_t start = offset_of(address);
    std::uint64_t end = offset_of(address + stride * (steps - 1));
    if (start == 0 || end == 0) start = end = stride = 0;
    const auto line_of = [&](std::uint64_t offset) {
      return static_cast<std::int64_t>(offset >> line_shift_);
    };
    const std::uint64_t earlier = trails[index].last;
    const bool strides = trails[index].move_to(end) && follows_leaps_;
    const std::int64_t step_lines = std::abs(stride) >> line_shift_;
    // The prefetcher sees the whole loop, however few of its trips fall into this turn.
    const std::uint64_t loop_start = start - stride * first * probe.copies;
    const bool is_followed =
        prefetcher_.follows(stride, static_cast<std::int64_t>(record[1]) * probe.copies,
                            static_cast<std::int64_t>(loop_start - earlier));
    const Way way = passes_by(reference)                 ? Nontemporal
                    : cost::is_piled(stride, way_bytes_) ? Piled
                    : is_followed                        ? Followed
                    : step_lines == 0                    ? (strides ? Striding : Short)
                                                         : Leaping;
    const cost::Event tag =
        tag_for(frame, probe, index, start, way, static_cast<double>(steps * reference.elements));
    if (way == Nontemporal) {
      write_around({start, stride, tag}, steps, reference.bytes);
      continue;
    }
    for (std::int64_t part = 0; part < reference.bytes; part += line_)
      streams_.push_back({start + part, stride, tag});
    // Only an access that leaps can reach into a line in which none starts, but for the last.
    const std::uint64_t highest = std::max(start, end), last_byte = highest + reference.bytes - 1;
    const bool straddles =
        line_of(last_byte) != line_of(highest + (reference.bytes - 1) / line_ * line_);
    if (std::abs(stride) > std::max<std::int64_t>(line_, reference.bytes) &&
        reference.unaligned != 0 && (straddles || stride % line_ != 0)) {
      streams_.push_back({start + reference.bytes - 1, stride, tag});
    } else if (straddles) {
      ends_.push_back(last_byte << cost::kAddressShift | tag);
    }
    effort_ +=
        kStreamEffort + std::min<std::uint64_t>(steps, std::abs(line_of(end) - line_of(start)));
  }
  if (streams_.empty()) return;
  cost::MemorySystem& memory = *state_.memory;
  memory.walk(streams_, steps);
  for (const cost::Event event : ends_) memory.access(event);
  effort_ += kWalkEffort;
}

bool Tracer::runs_wild(const PendingLoop& loop) const {
  const auto& references = loop.frame->function->references;
  return std::any_of(
      references.begin() + loop.probe->first_reference,
      references.begin() + loop.probe->first_reference + loop.probe->references,
      [&](const probes::Reference& reference) {
        const auto stride = static_cast<std::int64_t>(loop.record[reference.word + 1]);
        return std::abs(static_cast<double>(stride)) * static_cast<double>(loop.record[1]) >
               static_cast<double>(arena_.size());
      });
}

Frame* Tracer::take(const std::uint64_t* first, const std::uint64_t* end, bool traces,
                    PendingLoop* last) {
  constexpr std::uint64_t kFrameMask = (std::uint64_t{1} << probes::kFrameBits) - 1;
  Frame* frame = nullptr;
  while (first < end) {
    const std::uint64_t* const words = pointer_to<std::uint64_t>(*first & kFrameMask);
    if (frame == nullptr || frame->words != words) frame = &tree_.frame_at(words);
    const Probe& probe = frame->function->probes[*first >> probes::kFrameBits];
    const std::uint64_t* const record = std::exchange(first, first + probe.words);
    const bool is_loop = probe.kind == Probe::Kind::Loop;
    if (traces && !is_loop) access(*frame, probe, record);
    if (traces && probe.kind != Probe::Kind::Accesses) predict(*frame, probe, record);
    if (!is_loop || probe.work == 0) continue;
    const auto trips = static_cast<std::int64_t>(record[1]);
    if (first == end && last != nullptr) {
      *last = {frame, &probe, {record, end}, 0, trips};
    } else if (traces) {
      walk(*frame, probe, record, 0, trips);
    }
  }
  return frame;
}

}  // namespace loopcast::executing
