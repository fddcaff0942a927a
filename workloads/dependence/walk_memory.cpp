// The walker's addresses, loads and stores.
#include <fmt/core.h>

#include <utility>

#include "workloads/dependence/integers.hpp"
#include "workloads/dependence/walker.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/print.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::dependence {

Address Walker::new_region(Region region) {
  region.home = loop_;
  region.team = team_;
  model_.regions.push_back(std::move(region));
  return {.region = static_cast<int>(model_.regions.size()) - 1};
}

Value Walker::unknown(const ir::Type& type, const std::string& name) {
  if (type.is_pointer()) {
    return {.address = new_region({.kind = Region::Kind::Anything, .name = name})};
  }
  if (!type.is_integer()) return {};
  return {symbols_.fresh(Symbol::Kind::Unknown, name, loop_, range_of(type))};
}

Value& Walker::value_of(int variable) {
  const ir::Variable& declared = program_.variables[variable];
  if (!current_.values.contains(variable)) {
    current_.values[variable] = unknown(*declared.type, declared.name);
  }
  return current_.values[variable];
}

void Walker::set_value(int variable, Value value) {
  const ir::Variable& declared = program_.variables[variable];
  if (declared.type->is_integer() && knowledge_.unknown.contains(declared.name) &&
      value.number.constant()) {
    value = unknown(*declared.type, declared.name);
  }
  // A nameless value takes the name of the first variable that holds it.
  if (const int symbol = value.number.symbol();
      symbol >= 0 && symbols_[symbol].kind == Symbol::Kind::Unknown) {
    std::string& name = symbols_[symbol].name;
    if (name.empty() || name.ends_with("()")) name = declared.name;
  }
  if (const int region = value.address.region; region >= 0 && model_.regions[region].name.empty()) {
    model_.regions[region].name = declared.name;
  }
  current_.values[variable] = std::move(value);
}

Address Walker::address_of(int variable) {
  if (!regions_.contains(variable)) {
    regions_[variable] = static_cast<int>(model_.regions.size());
    model_.regions.push_back({.name = program_.variables[variable].name, .variable = variable});
  }
  return {.region = regions_[variable], .frame = frame_, .named_at = next_access()};
}

Poly Walker::extent_of(const ir::Type& array) {
  // An extent is fixed where the array is declared, whatever becomes of its variables later.
  const bool changes = !array.extent || ir::any_expr(array.extent, [&](const Expr& part) {
    return part.kind == Expr::Kind::Variable &&
           (survey_.assignments[part.id] > 1 || !survey_.tracks(part.id));
  });
  if (changes) return symbols_.function("extent of " + ir::to_text(program_, array), {}, frame_);
  const bool recording = std::exchange(recording_, false);
  const Poly extent = unwrapped(symbols_, evaluate(*array.extent).number);
  recording_ = recording;
  return extent;
}

Poly Walker::size_of(const ir::Type& type) {
  if (!type.is_array()) return std::max<std::int64_t>(type.bytes, 1);
  return extent_of(type) * size_of(*type.element);
}

Address Walker::advance(Address address, const Poly& elements, const ir::Type& element) {
  if (address.region < 0) address = new_region({.kind = Region::Kind::Anything});
  const Poly stride = size_of(element);
  if (address.steps.empty() || address.steps.back().record != -1 ||
      address.steps.back().stride != stride) {
    Step step{.stride = stride};
    if (!address.steps.empty() && address.steps.back().record == -1) {
      step.extent = address.steps.back().stride.divide_exactly(stride);
    }
    address.steps.push_back(std::move(step));
  }
  const std::size_t count = address.steps.size();
  Step& last = address.steps.back();
  last.index = last.index + elements;
  // Arithmetic on the address of a field can reach its neighbours.
  if (count > 1 && !last.extent && last.index != 0 && address.steps[count - 2].record >= 0) {
    address.steps[count - 2].record = Step::overlaid;
  }
  return address;
}

Access Walker::locate(const Expr& expr) {
  Access access{.type = expr.type, .expr = &expr, .position = expr.position};
  if (const auto update = survey_.updates.find(&expr); update != survey_.updates.end()) {
    access.reduction = update->second;
  }
  if (expr.kind == Expr::Kind::Variable) {
    access.address = address_of(expr.id);
  } else if (expr.kind == Expr::Kind::Member) {
    const ir::Type& whole = *expr.operands[0]->type;
    const ir::Record& record = program_.records[whole.record];
    access.address = locate(*expr.operands[0]).address;
    access.address.steps.push_back({.index = record.fields[expr.id].offset,
                                    .record = record.is_union ? Step::overlaid : whole.record});
  } else if (expr.kind == Expr::Kind::Index || expr.kind == Expr::Kind::Dereference) {
    const Expr& pointer = *expr.operands[0];
    const bool decayed = pointer.kind == Expr::Kind::Cast && pointer.operands[0]->type->is_array();
    const Address start = evaluate(pointer).address;
    const Poly offset = expr.kind == Expr::Kind::Index
                            ? unwrapped(symbols_, evaluate(*expr.operands[1]).number)
                            : 0;
    access.address = advance(start, offset, *expr.type);
    Step& last = access.address.steps.back();
    const Range range = symbols_.range(last.index);
    const auto room = static_cast<double>(last.extent.value_or(0).constant().value_or(0));
    last.declared = decayed || (range.low >= 0 && range.high < room);
  } else {
    // A struct that a call returns.
    const Value value = evaluate(expr);
    access.address = new_region({.kind = Region::Kind::Allocation});
    store(access, value);
  }
  return access;
}

void Walker::record(Access access) {
  if (!recording_) return;
  const Region& region = model_.regions[access.address.region];
  if (access.position.line == 0 && access.expr != nullptr) access.position = call_position_;
  const int line = access.position.line;
  if (access.type->is_volatile) {
    hinder(fmt::format("it uses the volatile {} on line {}", region.name, line));
  }
  if (region.variable >= 0 && program_.variables[region.variable].thread_private && team_ < 0) {
    hinder(
        fmt::format("it uses {} on line {}, of which each thread has its own", region.name, line));
  }
  access.guard = symbols_.both(current_.alive, access.guard);
  access.bytes = std::max<std::int64_t>(access.type->bytes, 1);
  access.loop = loop_;
  access.frame = frame_;
  access.locks = locks_;
  access.construct = construct_;
  if (const auto copier = copiers_.find(access.address.region); copier != copiers_.end())
    access.copied_by = copier->second;
  model_.accesses.push_back(std::move(access));
}

Value Walker::load(Access access) {
  const int variable = model_.regions[access.address.region].variable;
  const int number = next_access();
  const std::optional<Value> known = survey_.tracks(variable) ? value_of(variable) : recall(access);
  record(access);
  if (known) return *known;
  const ir::Type& type = *access.type;
  if (!type.is_integer() && !type.is_pointer()) return {};
  const std::string name = access.expr != nullptr ? ir::to_text(program_, *access.expr) : "";
  if (!recording_ || type.is_volatile) return unknown(type, name);
  if (type.is_integer()) {
    Poly loaded = symbols_.fresh(Symbol::Kind::Load, name, loop_, range_of(type));
    symbols_[loaded.symbol()].number = number;
    return {loaded};
  }
  // All the pointers in one array, or in one field of its elements, share a region.
  Address target{.row = access.address.row, .named_at = number};
  std::vector<Poly> path;
  for (const Step& step : access.address.steps) {
    path.push_back(step.record == -1 ? step.stride : -step.index - 1);
    if (step.record == -1) target.row.push_back(step.index);
  }
  const auto [entry, added] = loaded_regions_.try_emplace({access.address.region, path},
                                                          static_cast<int>(model_.regions.size()));
  if (added) {
    const Region& holder = model_.regions[access.address.region];
    model_.regions.push_back({.kind = Region::Kind::Loaded,
                              .name = name.ends_with(']') ? name.substr(0, name.find('[')) : name,
                              .home = holder.home,
                              .cell = access.address});
  }
  target.region = entry->second;
  return {.address = std::move(target)};
}

void Walker::store(Access access, const Value& value) {
  if (!survey_.tracks(model_.regions[access.address.region].variable)) remember(access, value);
  record_store(std::move(access), value);
}

void Walker::record_store(Access access, const Value& value) {
  access.write = true;
  access.value = value.number;
  access.stored = access.type->is_record() ? new_region({.kind = Region::Kind::Anything}).region
                                           : value.address.region;
  record(std::move(access));
}

// Without `bytes`, everything that the pointer can reach.
void Walker::touch_range(const Expr& pointer, const Address& start,
                         const std::optional<Poly>& bytes, bool write) {
  const ir::ExprPtr inner = pointer.kind == Expr::Kind::Cast ? pointer.operands[0] : nullptr;
  ir::TypePtr element = ir::innermost_element(
      inner && inner->type->element ? inner->type->element : pointer.type->element);
  std::optional<Poly> count;
  if (bytes && element->bytes > 0) {
    count = unwrapped(symbols_, *bytes).divide_exactly(element->bytes);
  }
  if (element->bytes <= 0 || (bytes && !count)) {
    element = ir::integer_type(1);
    count = bytes;
  }
  const Poly span = symbols_.span();
  const Access range{.address = advance(start, span, *element),
                     .type = element,
                     .write = write,
                     .certain = bytes.has_value(),
                     .guard = count ? symbols_.within(span, *count) : 1,
                     .expr = &pointer,
                     .position = pointer.position};
  if (write) remember(range, {});
  record(range);
}

// Of what is printed only the variables are known, so all that they hold or reach counts as read.
void Walker::touch_printed(const Expr& call, int variable) {
  const ir::TypePtr& type = program_.variables[variable].type;
  // A timer fills what it is given.
  const bool fills = call.name.find("printf") == std::string::npos && call.name != "assert";
  const auto touch_all = [&](const Address& start, const ir::TypePtr& element) {
    const Access all{.address = advance(start, symbols_.span(), *element),
                     .type = element,
                     .position = call.position};
    if (fills) remember(all, {});
    record(all);
  };
  if (fills) lose_cells_of(variable);
  if (type->is_array()) return touch_all(address_of(variable), ir::innermost_element(type));
  const Value value =
      load({.address = address_of(variable), .type = type, .position = call.position});
  if (value.address.region >= 0) touch_all(value.address, ir::innermost_element(type->element));
}

}  // namespace loopcast::dependence
