#include "models/cache/translation.hpp"

#include <algorithm>

namespace loopcast::cost {

Translation::Translation(const Tlb& shape, Field misses)
    : geometry_(static_cast<std::int64_t>(shape.page_bytes), shape.entries / shape.ways,
                shape.ways),
      field_(misses),
      pages_([this](std::span<const Request> requests) { look_up(requests); }) {
  if (ColumnStepper::suits(geometry_)) column_stepper_.emplace(geometry_, std::nullopt);
}

Stage Translation::stage(const Tlb& shape, Field misses) {
  return {.sets = static_cast<std::uint64_t>(shape.entries / shape.ways),
          .ways = shape.ways,
          .line_shift = std::countr_zero(shape.page_bytes),
          .first_field = misses};
}

void Translation::select(Cache& tlb, const Tally& tally) {
  tlb_ = &tlb;
  tally_ = tally;
  if (column_stepper_) column_stepper_->forget();
}

void Translation::look_up(std::span<const Request> requests) {
  if (column_stepper_) column_stepper_->note(requests);
  const auto misses = tlb_->take(requests, misses_, tally_);
  if (weight_ == 1) return;
  for (const Request miss : misses) tally_.of(miss)[field_] += weight_ - 1;
}

void Translation::take(std::span<const Request> requests) {
  const Request page = static_cast<Request>(geometry_.line) << address_shift;
  Request* const first = pages_.reserve(std::ssize(requests));
  Request* out = first;
  Request previous = ~requests.front();
  for (const Request request : requests) {
    *out = request & ~write_kind;
    out += (request ^ previous) >= page ? 1 : 0;
    previous = request;
  }
  pages_.commit(out - first);
}

void Translation::gather(std::span<const Source> sources, std::int64_t trips) {
  Request* out = pages_.reserve(trips * std::ssize(sources));
  for (std::int64_t at = 0; at < trips; ++at) {
    for (const Source& source : sources) *out++ = source.at(at) & ~write_kind;
  }
  pages_.commit(trips * std::ssize(sources));
}

void Translation::stand(std::span<const Stream> streams, std::int64_t first, std::int64_t count,
                        bool fit) {
  pages_.push_iterations(streams, first, 1);
  if (fit || count == 1) return;
  pages_.drain();  // Under LRU, the second iteration is like all later ones.
  weight_ = count - 1;
  pages_.push_iterations(streams, first, 1);
  pages_.drain();
  weight_ = 1;
}

void Translation::walk(std::span<const Stream> streams, std::int64_t trips) {
  constexpr std::int64_t fewest_stays = 8;
  const auto leaps = [&](const Stream& stream) {
    return std::abs(stream.stride) * fewest_stays > geometry_.line;
  };
  reads_.clear();
  leaping_.clear();
  for (const Stream& stream : streams) {
    reads_.push_back({stream.address, stream.stride, stream.tag & ~write_kind});
    if (leaps(stream)) leaping_.push_back(reads_.back());
  }
  if (!leaping_.empty() && column_stepper_ && column_stepper_->takes(reads_, trips, *tlb_)) {
    pages_.drain();
    column_stepper_->walk(reads_, trips, *tlb_, tally_);
    return;
  }
  const bool fit = std::ssize(reads_) <= geometry_.ways;
  if (!leaping_.empty() && !fit) return pages_.push_iterations(reads_, 0, trips);

  // The others need only open and close each window, if it is too short to evict their pages.
  std::int64_t window = trips;
  for (const Stream& stream : leaping_) {
    const std::int64_t spare = geometry_.ways - std::ssize(reads_) + std::ssize(leaping_);
    window = std::min(window, geometry_.gap(stream.stride) * (spare / std::ssize(leaping_)));
  }
  for (std::int64_t done = 0; done < trips;) {
    std::int64_t length = std::min(window, trips - done);
    for (const Stream& stream : reads_) {
      if (stream.stride != 0 && !leaps(stream))
        length = std::min(length, geometry_.stay(stream.address_at(done), stream.stride));
    }
    if (leaping_.empty()) {
      stand(reads_, done, length, fit);
    } else {
      pages_.push_iterations(reads_, done, 1);
      pages_.push_iterations(leaping_, done + 1, length - 2);
      if (length > 1) pages_.push_iterations(reads_, done + length - 1, 1);
    }
    done += length;
  }
}

}  // namespace loopcast::cost
