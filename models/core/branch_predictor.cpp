#include "models/core/branch_predictor.hpp"

#include <algorithm>
#include <utility>

namespace loopcast::cost {
namespace {

std::uint64_t mixed(std::uint64_t bits) { return (bits ^ bits >> 29) * 0x9e3779b97f4a7c15; }

void learn(std::int8_t& counter, bool taken) {
  counter = static_cast<std::int8_t>(std::clamp(counter + (taken ? 1 : -1), -4, 3));
}

}  // namespace

BranchPredictor::BranchPredictor(const Core& core)
    : counters_(core.branch_entries),
      last_values_(core.branch_entries),
      next_values_(core.branch_entries) {
  int length = std::min(core.branch_history, 64);
  for (std::size_t table = tables; table-- > 0; length = length * 5 / 16) {
    history_masks_[table] = length == 0 ? 0 : ~std::uint64_t{0} >> (64 - length);
    tables_[table].resize(core.branch_entries);
  }
}

bool BranchPredictor::branch(std::uint32_t address, bool taken) {
  const std::uint64_t own = mixed(address);
  std::int8_t& plain = counters_[index_of(own)];
  const std::uint64_t history = history_;
  history_ = history << 1 | (taken ? 1 : 0);
  std::array<Entry*, tables> entries{};
  std::array<std::uint16_t, tables> tags{};
  Entry* provider = nullptr;
  std::size_t longer = 0;
  for (std::size_t table = 0; table < tables; ++table) {
    const std::uint64_t recent = history & history_masks_[table];
    const std::uint64_t hash = mixed((recent ^ recent >> 31) + own);
    entries[table] = &tables_[table][index_of(hash)];
    tags[table] = static_cast<std::uint16_t>(hash >> 24 ^ hash >> 56) | 1;
    if (entries[table]->tag != tags[table]) continue;
    provider = entries[table];
    longer = table + 1;
  }
  // A counter that is new has seen one outcome, which says less than the branch's own habit.
  const bool plain_right = (plain >= 0) == taken;
  const bool provider_right = provider != nullptr && (provider->counter >= 0) == taken;
  const bool trusted =
      provider != nullptr && (provider->useful || provider->counter > 0 || provider->counter < -1);
  learn(plain, taken);
  if (provider != nullptr) {
    learn(provider->counter, taken);
    if (provider_right != plain_right) provider->useful = provider_right;
  }
  if (trusted ? provider_right : plain_right) return false;
  for (; longer < tables && !provider_right; ++longer) {
    if (std::exchange(entries[longer]->useful, false)) continue;
    *entries[longer] = {tags[longer], static_cast<std::int8_t>(taken ? 0 : -1)};
    break;
  }
  return true;
}

bool BranchPredictor::value(std::uint32_t address, std::uint64_t actual) {
  constexpr int bits_of_each = 10;
  const std::uint64_t own = mixed(address);
  Guess& last = last_values_[index_of(own)];
  Guess& next = next_values_[index_of(mixed(own + value_history_))];
  const bool wrong = (last.confirmed && last.value == actual)
                         ? next.confirmed && next.value != actual && next.owner == address
                         : next.value != actual || next.owner != address;
  value_history_ =
      (value_history_ << bits_of_each ^ mixed(actual) >> (64 - bits_of_each)) & 0xff'ffff'ffff;
  for (Guess* guess : {&last, &next})
    *guess = {actual, address, guess->value == actual && guess->owner == address};
  return wrong;
}

}  // namespace loopcast::cost
