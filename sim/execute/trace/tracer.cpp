// The tracer's records, one at a time. Those that repeat are in repetitions.cpp.
#include "sim/execute/trace/tracer.hpp"

namespace loopcast::executing {
namespace {

using probes::Probe;

constexpr std::uint64_t access_effort = 4, branch_effort = 12, walk_effort = 40, stream_effort = 20;

std::int64_t least_way_bytes(const Point& point, std::span<const Point> followers) {
  std::int64_t least = cost::way_bytes(point.machine);
  for (const Point& follower : followers)
    least = std::min(least, cost::way_bytes(follower.machine));
  return least;
}

}  // namespace

Tracer::Tracer(const Point& point, std::span<const Point> followers, CallTree& tree,
               const Arena& arena)
    : machine_(point.machine),
      tree_(tree),
      arena_(arena),
      references_(machine_, least_way_bytes(point, followers), tree, arena),
      line_(cost::first_line(machine_)),
      finds_periods_(point.settings.fidelity != Fidelity::Reference) {}

void Tracer::select(int core, cost::MemorySystem* memory) {
  memory_ = memory;
  if (memory == nullptr) return;
  if (core >= std::ssize(predictors_)) predictors_.resize(core + 1);
  if (!predictors_[core])
    predictors_[core] = std::make_unique<cost::BranchPredictor>(machine_.core);
  core_ = core;
  predictor_ = predictors_[core].get();
}

void Tracer::write_around(const cost::Stream& stream, std::int64_t steps, int bytes) {
  const std::int64_t line = cost::largest_line(machine_);
  const std::int64_t lines = (unwritten_bytes_ + steps * bytes) / line;
  unwritten_bytes_ += steps * bytes - lines * line;
  for (std::int64_t at = 0; at < lines; ++at)
    memory_->write_around((stream.at(at * steps / lines) & ~cost::kind_mask) |
                          cost::write_back_kind);
  effort_ += access_effort * lines;
}

/// One that crosses lines, updates in place or passes by the caches.
void Tracer::access_rarely(const probes::Reference& reference, std::uint64_t offset,
                           cost::Request tag) {
  if (references_.passes_by(reference)) return write_around({offset, 0, tag}, 1, reference.bytes);
  cost::MemorySystem& memory = *memory_;
  memory.access(offset << cost::address_shift | tag);
  if (updates(reference)) memory.update(offset << cost::address_shift | tag);
  for (std::uint64_t next = (offset | (line_ - 1)) + 1; next < offset + reference.bytes;
       next += line_)
    memory.access(next << cost::address_shift | tag);
}

[[gnu::always_inline]] inline void Tracer::access(const Record& record, Trail* trails) {
  cost::MemorySystem& memory = *memory_;
  const auto line = static_cast<std::uint64_t>(line_);
  for (int index = record.probe->first_reference;
       const probes::Reference& reference : record.references()) {
    const std::uint64_t offset =
        references_.offset_of(record.words[reference.word] + reference.offset);
    const cost::Request tag = references_.single(record, reference, index, trails[index], offset);
    ++index;
    if (reference.special == probes::Reference::Special::None &&
        (offset & (line - 1)) + reference.bytes <= line) [[likely]] {
      memory.access(offset << cost::address_shift | tag);
    } else {
      access_rarely(reference, offset, tag);
    }
  }
  effort_ += access_effort * record.probe->references;
}

/// The core model itself takes the end of a long loop for a surprise.
bool Tracer::predict(const Record& record) {
  const Function& function = *record.frame->function;
  const Probe& probe = *record.probe;
  const std::uint64_t outcome = record.words[record.is_loop() ? 1 : probe.words - 1];
  if (record.is_loop() && std::cmp_greater(outcome, machine_.core.branch_history)) return false;
  const auto address =
      static_cast<std::uint32_t>((function.salt << 12) + (&probe - function.probes.data()));
  effort_ += branch_effort;
  const bool wrong =
      probe.kind == Probe::Kind::Branch
          ? predictor_->branch(address, outcome != 0)
          : predictor_->value(address,
                              outcome >> 32 == 0 ? outcome : references_.offset_of(outcome));
  if (!wrong) return false;
  const probes::SiteDescription& site = function.sites[probe.site];
  ++record.frame->words[site.counters + 1 + site.parts.size()];
  return true;
}

/// Only an access that leaps can reach into a line in which none starts, but for the last.
void Tracer::add_streams(const probes::Reference& reference, const References::Walk& walk) {
  const auto [start, stride, tag] = walk.stream;
  for (std::int64_t part = 0; part < reference.bytes; part += line_)
    streams_.push_back({start + part, stride, tag});
  if (reference.unaligned == 0) return;
  if (std::abs(stride) > std::max<std::int64_t>(line_, reference.bytes)) {
    streams_.push_back({start + reference.bytes - 1, stride, tag});
  } else {
    ends_.push_back((walk.highest + reference.bytes - 1) << cost::address_shift | tag);
  }
}

void Tracer::walk(const Record& record, std::int64_t first, std::int64_t trips) {
  const std::int64_t steps = trips * record.probe->copies;
  if (steps == 0 || record.probe->references == 0) return;
  Trail* const trails = References::trails_of(*record.frame, core_);
  streams_.clear();
  ends_.clear();
  for (int index = record.probe->first_reference;
       const probes::Reference& reference : record.references()) {
    const References::Walk walk =
        references_.walk(record, index, trails[index], first * record.probe->copies, steps);
    ++index;
    references_.passes_by(reference) ? write_around(walk.stream, steps, reference.bytes)
                                     : add_streams(reference, walk);
    effort_ += stream_effort + steps * std::min(std::abs(walk.stream.stride), line_) / line_;
  }
  if (streams_.empty()) return;
  cost::MemorySystem& memory = *memory_;
  memory.walk(streams_, steps);
  for (const cost::Request request : ends_) memory.access(request);
  effort_ += walk_effort;
}

bool Tracer::runs_wild(const PendingLoop& loop) const {
  return std::ranges::any_of(
      loop.as_record().references(), [&](const probes::Reference& reference) {
        const auto stride = static_cast<std::int64_t>(loop.record[reference.word + 1]);
        return std::abs(static_cast<double>(stride)) * static_cast<double>(loop.record[1]) >
               static_cast<double>(arena_.size());
      });
}

Frame* Tracer::take(const std::uint64_t* first, const std::uint64_t* end, bool traces,
                    PendingLoop* last) {
  Record record;
  Trail* trails = nullptr;
  const std::uint32_t place = std::exchange(place_, place_ + (end - first));
  for (const std::uint64_t* next = first; next < end;) {
    if (record.frame == nullptr || record.frame->words != frame_words(*next)) {
      record.frame = &tree_.frame_at(frame_words(*next));
      if (traces) trails = References::trails_of(*record.frame, core_);
    }
    const std::uint64_t number = *next >> probes::frame_bits;
    record.probe = &record.frame->function->probes[number];
    if (traces && finds_periods_) {
      Recurrence& recurrence = record.frame->recurrences[number];
      const std::int64_t period = recurrence.note(place + (next - first));
      if (period > 0 && 2 * period <= next - first && 2 * period < end - next) {
        const std::int64_t words = take_periods(next, end - 1, period);
        recurrence.judge(words > 0);
        next += words;
        if (words > 0) continue;
      }
    }
    record.words = std::exchange(next, next + record.probe->words);
    if (traces && !record.is_loop()) access(record, trails);
    if (traces && record.probe->kind != Probe::Kind::Accesses) predict(record);
    if (!record.is_loop() || record.probe->work == 0) continue;
    const auto trips = static_cast<std::int64_t>(record.words[1]);
    if (next == end && last != nullptr) {
      *last = {record.frame, record.probe, {record.words, end}, 0, trips};
    } else if (traces) {
      walk(record, 0, trips);
    }
  }
  return record.frame;
}

}  // namespace loopcast::executing
