#include "models/cache/footprints.hpp"

#include <algorithm>
#include <bit>

namespace loopcast::cost {
namespace {

/// In one footprint.
constexpr std::int64_t most_accesses = 1 << 14;
constexpr std::int64_t first_credit = 1 << 21, accesses_per_credit = 32;
constexpr std::size_t most_bytes = 32 << 20;
/// A loop that goes through so many lines in a row is faster as runs.
constexpr std::int64_t long_run_lines = 24;
constexpr int trial_tries = 16;

/// Of an iteration of the loop: all its accesses, and those that are faster as runs.
std::pair<std::int64_t, std::int64_t> count_accesses(const NestItem& loop, std::int64_t line) {
  std::int64_t all = 0, in_runs = 0, stride = 0;
  bool in_step = true;
  for_each_outermost(loop.body(), [&](const NestItem& item) {
    const auto [inner, inner_in_runs] =
        item.is_loop() ? count_accesses(item, line) : std::pair<std::int64_t, std::int64_t>{1, 0};
    all += inner * std::max<std::int64_t>(item.trips, 1);
    in_runs += inner_in_runs * item.trips;
    const std::int64_t own = item.strides[loop.level];
    in_step &= !item.is_loop() && (own == 0 || stride == 0 || own == stride);
    if (own != 0) stride = own;
  });
  const bool runs =
      in_step && std::abs(stride) <= line && loop.trips * std::abs(stride) >= long_run_lines * line;
  return {all, runs ? all : in_runs};
}

/// An innermost loop that enters a new line in each of many iterations has its own steppers.
bool walks_long_columns(const NestItem& loop, std::int64_t line) {
  constexpr std::int64_t fewest_trips = 256;
  return loop.trips >= fewest_trips && std::ranges::none_of(loop.body(), &NestItem::is_loop) &&
         std::ranges::any_of(loop.body(), [&](const NestItem& access) {
           return std::abs(access.strides[loop.level]) > line;
         });
}

}  // namespace

std::unique_ptr<Footprints> Footprints::make(const Machine& machine) {
  if (machine.caches.empty()) return nullptr;
  const CacheLevel& first = machine.caches.front();
  std::vector<Holder> holders{{std::countr_zero(static_cast<unsigned>(first.line_bytes)),
                               static_cast<std::int64_t>(first.sets()), first.ways}};
  const auto add = [&](const Tlb& tlb) {
    holders.push_back({std::countr_zero(tlb.page_bytes), tlb.entries / tlb.ways, tlb.ways});
  };
  if (machine.tlb) add(*machine.tlb);
  if (machine.tlb && machine.tlb->first_entries > 0) add(machine.tlb->first_level());
  const bool suits = std::ranges::all_of(holders, [&](const Holder& holder) {
    return holder.shift >= holders.front().shift && holder.sets <= FootprintMaker::most_sets;
  });
  if (!suits || !first.lru || !first.write_back || !first.write_allocate || first.victim ||
      first.line_bytes > 256)
    return nullptr;
  return std::make_unique<Footprints>(std::move(holders));
}

Footprints::Footprints(std::vector<Holder> holders)
    : maker_(holders), line_(std::int64_t{1} << holders.front().shift), credit_(first_credit) {}

void Footprints::tidy() {
  if (bytes_ < most_bytes) return;
  shapes_.clear();
  bytes_ = 0;
}

void Footprints::earn(std::int64_t accesses) { credit_ += accesses / accesses_per_credit; }

/// Accesses form a group if they move together, and may meet within so many iterations.
bool Footprints::find_groups(const NestItem& item, std::int64_t count, Loop& loop) {
  reaches_.clear();
  for_each_access(item.body(), [&](const NestItem& access, ByLevel trips) {
    trips[item.level] = count;
    const auto start = static_cast<std::int64_t>(access.address);
    Reach& reach = reaches_.emplace_back(Reach{&access, 0, start, start});
    for (int level = 0; level <= item.level; ++level)
      reach.motion = (reach.motion + access.strides[level]) * 0x9e3779b97f4a7c15;
    for (int level = item.level; level < most_nest_levels; ++level)
      (access.strides[level] < 0 ? reach.lowest : reach.highest) +=
          access.strides[level] * (trips[level] - 1);
  });
  std::ranges::sort(reaches_, {}, [](const Reach& one) {
    return std::tuple(one.motion, one.lowest, one.access);
  });
  const auto move_alike = [&](const Reach& one, const Reach& other) {
    const auto& strides = one.access->strides;
    return std::equal(strides.begin(), strides.begin() + item.level + 1,
                      other.access->strides.begin());
  };
  loop.leaders.clear();
  loop.groups.assign(item.size, 0);
  for (Reach open; const Reach& reach : reaches_) {
    if (open.access == nullptr || !move_alike(open, reach) ||
        reach.lowest >= open.highest + line_) {
      if (std::ssize(loop.leaders) == FootprintMaker::most_groups) return false;
      loop.leaders.push_back((open = reach).access);
    }
    open.highest = std::max(open.highest, reach.highest);
    loop.groups[reach.access - item.body().data()] = loop.leaders.size() - 1;
  }
  return true;
}

void Footprints::prepare(const NestItem& item, Loop& loop) {
  const auto [accesses, in_runs] = count_accesses(item, line_);
  loop.accesses = accesses;
  loop.shape = nullptr;
  if (accesses == 0 || accesses > most_accesses || 2 * in_runs > accesses ||
      walks_long_columns(item, line_))
    return;
  const auto most =
      static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(most_accesses / accesses));
  if (!find_groups(item, std::min<std::int64_t>(most, std::bit_ceil<std::uint64_t>(item.trips)),
                   loop))
    return;
  int depth = item.level + 1;
  for (const NestItem& inner : item.body()) depth = std::max(depth, inner.level + 1);
  description_.assign(1, depth - item.level);
  for (std::size_t at = 0; const NestItem& inner : item.body()) {
    const int group = loop.groups[at++];
    if (inner.is_loop()) {
      description_.insert(description_.end(), {-inner.trips, inner.size, inner.level - item.level});
      continue;
    }
    description_.insert(description_.end(),
                        {group, static_cast<std::int64_t>(inner.tag),
                         static_cast<std::int64_t>(inner.address - loop.leaders[group]->address)});
    description_.insert(description_.end(), inner.strides.begin() + item.level,
                        inner.strides.begin() + depth);
  }
  auto known = shapes_.find(description_);
  if (known == shapes_.end()) {
    known = shapes_.emplace(description_, Shape{.most = most}).first;
    bytes_ += sizeof(Shape) + description_.size() * sizeof(std::int64_t);
  }
  loop.shape = &known->second;
}

void Footprints::enumerate(Nest nest, const NestItem& item, const Loop& loop, ByLevel& iterations) {
  for_each_outermost(nest, [&](const NestItem& inner) {
    if (!inner.is_loop()) {
      const int group = loop.groups[&inner - item.body().data()];
      return maker_.add(group,
                        static_cast<std::int64_t>(inner.address_at(iterations) - bases_[group]),
                        inner.tag);
    }
    std::int64_t& iteration = iterations[inner.level];
    for (; iteration < inner.trips && !maker_.overflows(); ++iteration)
      enumerate(inner.body(), item, loop, iterations);
    iteration = 0;
  });
}

bool Footprints::play(const NestItem& item, const Loop& loop, const ByLevel& iterations,
                      std::int64_t count, RequestBuffer& out) {
  const std::size_t groups = loop.leaders.size();
  bases_.resize(groups);
  key_.resize(2 + groups);
  key_[0] = static_cast<char>(count);
  key_[1] = static_cast<char>(count >> 8);
  for (std::size_t group = 0; group < groups; ++group) {
    const std::uint64_t address = loop.leaders[group]->address_at(iterations, item.level + 1);
    bases_[group] = address & -line_;
    key_[2 + group] = static_cast<char>(address & (line_ - 1));
  }
  Shape& shape = *loop.shape;
  auto known = shape.footprints.find(key_);
  if (known == shape.footprints.end()) {
    if (!has_credit()) return false;
    credit_ -= count * loop.accesses + most_accesses / 16;
    ByLevel moving = iterations;
    for (; moving[item.level] < iterations[item.level] + count; ++moving[item.level])
      enumerate(item.body(), item, loop, moving);
    known = shape.footprints.emplace(key_, maker_.finish(static_cast<int>(groups))).first;
    bytes_ += known->second.bytes();
  }
  const bool fits = known->second.fits(bases_);
  if (fits) known->second.play(bases_, out);
  if (2 * count <= std::min(shape.most, item.trips)) return fits;
  shape.misfits += fits ? 0 : 1;
  if (4 * shape.misfits >= trial_tries)
    shape.most = static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(count) / 2);
  if (++shape.tries == trial_tries || 4 * shape.misfits >= trial_tries)
    shape.tries = shape.misfits = 0;
  return fits;
}

}  // namespace loopcast::cost
