#include "models/cache/footprint.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "models/cache/geometry.hpp"

namespace loopcast::cost {
namespace {

/// Loads are added so many sets at a time, which the compiler does in one instruction.
constexpr std::int64_t lanes = 16;

std::int64_t set_of(std::int64_t number, std::int64_t sets) {
  return is_power_of_two(sets) ? number & (sets - 1) : (number % sets + sets) % sets;
}

std::int64_t row_length(const Holder& holder) { return 2 * holder.sets + lanes; }

}  // namespace

bool Footprint::fits(std::span<const std::uint64_t> bases) const {
  using Lanes = std::uint8_t __attribute__((vector_size(lanes), aligned(1), may_alias));
  for (const auto& [holder, loads] : doubts_) {
    std::array<const std::uint8_t*, FootprintMaker::most_groups> rows;
    for (std::size_t group = 0; group < bases.size(); ++group) {
      const auto first = static_cast<std::int64_t>(bases[group] >> holder.shift);
      rows[group] = &loads[group * row_length(holder) + holder.sets - set_of(first, holder.sets)];
    }
    Lanes over{};
    for (std::int64_t set = 0; set < holder.sets; set += lanes) {
      Lanes sum{};
      for (const std::uint8_t* row : std::span(rows.data(), bases.size())) {
        sum += *reinterpret_cast<const Lanes*>(row + set);
        over |= sum > static_cast<std::uint8_t>(holder.ways);
      }
    }
    if (std::bit_cast<std::array<std::uint64_t, 2>>(over) != std::array<std::uint64_t, 2>{})
      return false;
  }
  return !overflows_;
}

void Footprint::play(std::span<const std::uint64_t> bases, RequestBuffer& out) const {
  const Request* const requests = requests_.data();
  const std::uint8_t* const groups = groups_.data();
  for (std::int64_t done = 0, all = std::ssize(requests_); done < all;) {
    const std::int64_t count = std::min(all - done, out.room());
    Request* const to = out.reserve(count);
    for (std::int64_t at = 0; at < count; ++at)
      to[at] = (bases[groups[done + at]] << address_shift) + requests[done + at];
    out.commit(count);
    done += count;
  }
}

std::size_t Footprint::bytes() const {
  std::size_t bytes = sizeof *this + requests_.size() * (sizeof(Request) + 1);
  for (const Doubt& doubt : doubts_) bytes += doubt.loads.size();
  return bytes;
}

FootprintMaker::FootprintMaker(std::vector<Holder> holders)
    : holders_(std::move(holders)),
      most_lines_(holders_.front().sets * holders_.front().ways),
      table_(std::bit_ceil(4 * most_lines_)) {
  // Two loads must not overflow a byte.
  for (Holder& holder : holders_) holder.ways = std::min(holder.ways, 127);
}

inline FootprintMaker::Line& FootprintMaker::line_of(int group, std::int64_t number) {
  const std::uint64_t hash =
      (static_cast<std::uint64_t>(number) * most_groups + group) * 0x9e3779b97f4a7c15;
  for (auto place = static_cast<std::uint32_t>(hash >> 40);; ++place) {
    place &= table_.size() - 1;
    if (table_[place] == 0) {
      table_[place] = lines_.size() + 1;
      return lines_.emplace_back(Line{number, group, place});
    }
    Line& line = lines_[table_[place] - 1];
    if (line.number == number && line.group == group) return line;
  }
}

void FootprintMaker::add(int group, std::int64_t offset, Request tag) {
  if (overflows()) return;
  Line& line = line_of(group, offset >> holders_.front().shift);
  const bool is_new = std::exchange(line.used, ++clock_) == 0;
  const bool is_first_write = (tag & write_kind) != 0 && !std::exchange(line.written, true);
  if (!is_new && !is_first_write) return;
  if (!is_new && line.kept + 1 == requests_.size() && ((requests_.back() ^ tag) & slot_mask) == 0) {
    requests_.back() |= write_kind;
    return;
  }
  line.kept = requests_.size();
  requests_.push_back(static_cast<Request>(offset) << address_shift | tag);
  groups_.push_back(group);
}

/// A base may lie anywhere in its page, so a line past it may fall into either of two pages.
void FootprintMaker::weigh(const Holder& holder, int groups, Footprint& made) const {
  const int coarser = holder.shift - holders_.front().shift;
  std::vector<std::pair<int, std::int64_t>> taken;
  for (const Line& line : lines_) {
    taken.emplace_back(line.group, line.number >> coarser);
    if (line.number >> coarser << coarser != line.number)
      taken.emplace_back(line.group, (line.number >> coarser) + 1);
  }
  if (coarser > 0) {
    std::ranges::sort(taken);
    taken.erase(std::unique(taken.begin(), taken.end()), taken.end());
  }
  std::vector<std::uint8_t> loads(groups * row_length(holder));
  for (const auto& [group, number] : taken) {
    if (++loads[group * row_length(holder) + set_of(number, holder.sets)] > holder.ways) {
      made.overflows_ = true;
      return;
    }
  }
  int worst = 0;
  for (int group = 0; group < groups; ++group) {
    const std::span row = std::span(loads).subspan(group * row_length(holder), row_length(holder));
    worst += std::ranges::max(row);
    for (std::size_t set = holder.sets; set < row.size(); ++set) row[set] = row[set - holder.sets];
  }
  if (worst > holder.ways) made.doubts_.push_back({holder, std::move(loads)});
}

/// The requests leave a line in its right place if it comes after all those that were last used
/// before it. Any other line is read once more, just after the one that it should follow.
void FootprintMaker::restore_order(Footprint& made) {
  std::ranges::sort(lines_, {}, &Line::used);
  std::size_t copied = 0;
  const auto copy = [&](std::size_t at, Request mask) {
    made.requests_.push_back(requests_[at] & mask);
    made.groups_.push_back(groups_[at]);
  };
  for (const Line& line : lines_) {
    if (line.kept < copied) copy(line.kept, ~write_kind);
    for (; copied <= line.kept; ++copied) copy(copied, ~Request{0});
  }
}

Footprint FootprintMaker::finish(int groups) {
  Footprint made;
  made.overflows_ = overflows();
  for (const Holder& holder : holders_) {
    if (!made.overflows_) weigh(holder, groups, made);
  }
  if (!made.overflows_) restore_order(made);
  for (const Line& line : lines_) table_[line.place] = 0;
  lines_.clear();
  requests_.clear();
  groups_.clear();
  return made;
}

}  // namespace loopcast::cost
