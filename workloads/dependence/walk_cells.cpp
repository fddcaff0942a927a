// The integers and pointers that the walker follows through memory: the fields of one known struct,
// and variables whose address is taken.
#include <algorithm>
#include <limits>

#include "workloads/dependence/aliasing.hpp"
#include "workloads/dependence/walker.hpp"
#include "workloads/ir/print.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::dependence {
namespace {

/// Of variables and cells together. Every branch copies them all.
constexpr std::size_t most_values = 512;

struct Bytes {
  std::int64_t first = 0;
  std::int64_t end = std::numeric_limits<std::int64_t>::max();
};

/// Where in its region an access can lie. A subscript stays inside a field that is an array.
Bytes reach_of(const Access& access) {
  if (const auto offset = byte_offset(access.address).constant(); offset && access.type->bytes > 0)
    return {*offset, *offset + access.type->bytes};
  Bytes reach;
  Poly offset;
  bool in_field = false;
  for (const Step& step : access.address.steps) {
    const auto start = offset.constant();
    const std::int64_t room = (step.extent.value_or(0) * step.stride).constant().value_or(0);
    if (in_field && start && room > 0 && step.extent != 1) reach = {*start, *start + room};
    offset = offset + step.index * step.stride;
    in_field = step.record >= 0;
  }
  return reach;
}

bool is_overlaid(const Address& address) {
  return std::ranges::count(address.steps, Step::overlaid, &Step::record) > 0;
}

std::optional<FieldId> field_of(const Address& address) {
  if (address.steps.empty() || address.steps.back().record < 0) return std::nullopt;
  return FieldId{address.steps.back().record, *address.steps.back().index.constant()};
}

bool can_follow(const ir::Type& type) {
  return (type.is_integer() || type.is_pointer()) && !type.is_volatile;
}

bool alike(const ir::Type& a, const ir::Type& b) {
  return a.kind == b.kind && a.bytes == b.bytes && a.is_signed == b.is_signed;
}

}  // namespace

std::vector<int> Walker::live_cells() const {
  std::vector<int> slots;
  for (auto entry = current_.values.begin(); entry != current_.values.lower_bound(result_slot);
       ++entry)
    slots.push_back(entry->first);
  return slots;
}

std::optional<Value> Walker::recall(Access& load) {
  const auto offset = byte_offset(load.address).constant();
  if (!offset) return std::nullopt;
  Value whole;
  for (const int slot : live_cells()) {
    const Cell& own = cell(slot);
    const Value& value = current_.values[slot];
    if (own.region != load.address.region) continue;
    if (own.offset == *offset && can_follow(*load.type) && alike(*own.type, *load.type)) {
      load.cell = slot;
      return value;
    }
    if (own.offset >= *offset && own.offset < *offset + load.type->bytes && own.field.first >= 0) {
      whole.parts.push_back(
          {own.offset - *offset, own.type, own.field, value.number, value.address});
    }
  }
  return load.type->is_record() ? std::optional(whole) : std::nullopt;
}

bool Walker::may_hit(const Access& write, const Cell& target) const {
  if (model_.regions[write.address.region].is_identified()) {
    if (write.address.region != target.region) return false;
    const auto [first, end] = reach_of(write);
    return first < target.offset + target.type->bytes && target.offset < end;
  }
  const auto is_its_struct = [&](const ir::Type& part) {
    return part.is_record() && part.record == target.field.first;
  };
  if (is_overlaid(write.address) || field_of(write.address) == target.field ||
      has_part(program_, *write.type, is_its_struct))
    return true;
  const bool exposed = target.field.first < 0 || survey_.exposed_fields.contains(target.field);
  return exposed && types_may_alias(*write.type, *target.type);
}

// The loops around that took the cell to stay as it was must be walked again.
void Walker::note_change(int slot, LoopEffect effect) {
  for (int id = loop_; id >= 0; id = model_.loops[id].parent) {
    if (!model_.loops[id].values.contains(slot)) continue;
    LoopEffect& known = loop_effects_[{model_.loops[id].stmt, cell(slot).field}];
    known = std::max(known, effect);
  }
}

void Walker::lose_cells(const std::function<bool(const Cell&)>& chosen) {
  for (const int slot : live_cells()) {
    if (!chosen(cell(slot))) continue;
    note_change(slot, LoopEffect::Clobbered);
    current_.values.erase(slot);
  }
}

void Walker::lose_cells_of(int variable) {
  if (survey_.tracks(variable) || !regions_.contains(variable)) return;
  lose_cells([&](const Cell& each) { return each.region == regions_[variable]; });
}

void Walker::remember(const Access& write, const Value& value) {
  const Region& region = model_.regions[write.address.region];
  const auto offset = byte_offset(write.address).constant();
  std::map<int, Value> kept;
  if (follows_cells_ && offset && write.certain && region.is_identified() &&
      !is_overlaid(write.address) && !knowledge_.unknown.contains(region.name)) {
    std::vector<Value::Part> parts = value.parts;
    const bool is_scalar = region.variable >= 0 && *offset == 0 &&
                           alike(*program_.variables[region.variable].type, *write.type);
    const auto field = is_scalar ? FieldId{-1, region.variable} : field_of(write.address);
    if (field && can_follow(*write.type))
      parts = {{0, write.type, *field, value.number, value.address}};
    for (const Value::Part& part : parts) {
      const int target = part.address.region;
      if (current_.values.size() >= most_values ||
          (target >= 0 && model_.regions[target].kind == Region::Kind::Anything)) {
        continue;
      }
      const auto [entry, added] =
          cell_slots_.try_emplace({write.address.region, *offset + part.offset, part.field},
                                  result_slot - 1 - static_cast<int>(cells_.size()));
      const std::string name = write.expr != nullptr ? ir::to_text(program_, *write.expr) : "";
      if (added)
        cells_.push_back(
            {write.address.region, *offset + part.offset, part.type, part.field, name});
      if (target >= 0 && model_.regions[target].name.empty()) model_.regions[target].name = name;
      kept[entry->second] = {part.number, part.address};
    }
  }
  for (const int slot : live_cells()) {
    const auto next = kept.find(slot);
    if (next == kept.end() && may_hit(write, cell(slot))) {
      note_change(slot, LoopEffect::Clobbered);
      current_.values.erase(slot);
    } else if (next != kept.end() && next->second != current_.values[slot]) {
      note_change(slot,
                  cell(slot).type->is_pointer() ? LoopEffect::Repointed : LoopEffect::Clobbered);
    }
  }
  for (auto& [slot, held] : kept) current_.values[slot] = std::move(held);
}

}  // namespace loopcast::dependence
