#include "workloads/dependence/view.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "workloads/dependence/integers.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/print.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::dependence {
namespace {

/// The name of the Function symbols that stand for memory. Their number is the region.
constexpr const char* element = "[]";

/// `name` stands in where the access has no text.
std::string text_of(const ir::Program& program, const Access& access, const std::string& name) {
  const std::string text = access.expr != nullptr ? ir::to_text(program, *access.expr) : name;
  const std::string file =
      access.position.file == 0 ? "" : " of " + program.files[access.position.file].name;
  return fmt::format("{} on line {}{}", text, access.position.line, file);
}

}  // namespace

View::View(Context& source, int id, const std::vector<Assumption>& given, int end)
    : context(source),
      loop(id),
      begin_(end < 0 ? instance.begin : instance.header),
      end_(end < 0 ? instance.end : end) {
  for (const Assumption& assumption : given) {
    if (holds_here(assumption)) assumptions.push_back(&assumption);
  }
  for (int number = begin_; number < end_; ++number) {
    const Access& access = model.accesses[number];
    if (access.write) writes_[access.address.region].push_back(&access);
  }
  for (int number = begin_; number < end_; ++number) {
    const int region = model.accesses[number].address.region;
    const Region& memory = model.regions[region];
    if (!memory.is_identified() || memory.home < loop)
      references[region].push_back(reference(number));
  }
  name_cells();
  for (const Assumption* assumption : assumptions) {
    if (assumption->condition) facts = symbols.both(facts, assumed(*assumption->condition));
  }
}

// The fields that the loop's function has read so far are known by the words that it used.
void View::name_cells() {
  std::set<std::pair<const Expr*, int>> seen;
  for (int number = end_ - 1; number >= 0; --number) {
    const Access& access = model.accesses[number];
    if (number < begin_ && access.frame < instance.frame) break;
    const auto held = instance.values.find(access.cell);
    if (access.cell == 0 || access.expr == nullptr || held == instance.values.end() ||
        (number < begin_ && access.frame != instance.frame) ||
        !seen.emplace(access.expr, access.cell).second) {
      continue;
    }
    const std::string text = ir::to_text(program, *access.expr);
    if (access.type->is_integer()) {
      loaded_.try_emplace(text, resolved(held->second.number));
      continue;
    }
    std::vector<std::string>& names = spellings_[held->second.address.region];
    names.insert(access.frame == instance.frame ? names.begin() : names.end(), text);
    if (const int root = ir::root_variable(std::make_shared<const Expr>(*access.expr)); root >= 0)
      names.push_back(program.variables[root].name);
  }
}

// What is said of a loop's dependences is for that loop alone; other facts hold inside it too.
bool View::holds_here(const Assumption& assumption) const {
  const bool inherited = !assumption.is_about_iterations();
  if (assumption.loop >= 0) {
    for (int id = loop; id >= 0; id = inherited ? model.loops[id].parent : -1) {
      if (model.loops[id].stmt->loop.id == assumption.loop) return true;
    }
    return false;
  }
  for (int frame = instance.frame; frame >= 0; frame = model.frames[frame].parent) {
    if (model.frames[frame].function == assumption.function) return true;
  }
  return assumption.function < 0;
}

bool View::is_steady(const Access& load) {
  const int region = load.address.region;
  if (model.regions[region].home >= loop || wanders(region)) return false;
  if (model.regions[region].kind == Region::Kind::Loaded &&
      context.aliasing.is_set_between(region, std::min(load.address.named_at, begin_), end_ - 1)) {
    return false;
  }
  for (const auto& [written, writes] : writes_) {
    const int other = written;
    const bool changes = std::ranges::any_of(writes, [&](const Access* write) {
      return other == region ? !in_different_fields(write->address, load.address)
                             : types_meet(*write, load);
    });
    if (changes && (other == region || may_alias(other, region))) return false;
  }
  return true;
}

std::optional<Poly> View::resolve(int symbol) {
  const Symbol& entry = symbols[symbol];
  if (entry.definition) return resolve_(*entry.definition);
  if (entry.kind != Symbol::Kind::Load) return std::nullopt;
  const int number = static_cast<int>(entry.number);
  Poly value = Poly::of_symbol(symbol);
  if (number >= begin_ && number < end_ && is_steady(model.accesses[number])) {
    const Address& address = model.accesses[number].address;
    std::vector<Poly> operands;
    operands.reserve(address.row.size() + 2 * address.steps.size() + 1);
    for (const Poly& subscript : address.row) operands.push_back(resolve_(subscript));
    for (const Step& step : address.steps) operands.push_back(resolve_(step.index));
    for (const Step& step : address.steps) operands.push_back(resolve_(step.stride));
    const ir::Type& type = *model.accesses[number].type;
    operands.emplace_back(type.is_signed ? type.bytes : -type.bytes);
    value = symbols.function(element, std::move(operands), address.region, entry.range);
    if (symbols.home(value) < loop) loaded_[entry.name] = value;
  } else if (number < begin_) {
    loaded_.try_emplace(entry.name, value);
  }
  return value;
}

int View::region_read_by(const Symbol& symbol) const {
  return symbol.kind == Symbol::Kind::Function && symbol.name == element
             ? static_cast<int>(symbol.number)
             : -1;
}

Poly View::assumed(const Expr& condition) {
  if (condition.kind != Expr::Kind::Binary || condition.op != Operator::And) {
    return symbols.truth(evaluate(condition).value_or(1));
  }
  return symbols.both(assumed(*ir::without_casts(condition.operands[0])),
                      assumed(*ir::without_casts(condition.operands[1])));
}

std::optional<Poly> View::evaluate(const Expr& condition) {
  if (condition.kind == Expr::Kind::Integer) return condition.integer;
  if (condition.kind == Expr::Kind::Variable) {
    const int variable = find_variable(program.variables[condition.id].name);
    if (variable >= 0 && program.variables[variable].type->is_integer()) {
      return resolved(instance.values.at(variable).number);
    }
  }
  if (condition.kind != Expr::Kind::Unary && condition.kind != Expr::Kind::Binary &&
      condition.kind != Expr::Kind::Cast) {
    const auto found = loaded_.find(ir::to_text(program, condition));
    return found == loaded_.end() ? std::nullopt : std::optional(found->second);
  }
  auto a = evaluate(*condition.operands[0]);
  if (condition.kind == Expr::Kind::Cast) return a;
  if (condition.kind == Expr::Kind::Unary) {
    if (!a) return std::nullopt;
    return condition.op == Operator::Not ? 1 - symbols.truth(*a)
                                         : -*a - (condition.op == Operator::BitNot ? 1 : 0);
  }
  const auto b = evaluate(*condition.operands[1]);
  if (!a || !b) return std::nullopt;
  return calculate(symbols, condition.op, *a, *b, *ir::long_type());
}

// What is known of any two elements of one index array.
Poly View::index_facts(const Poly& condition) {
  Poly known = 1;
  std::set<int> leaves;
  for (const Assumption* assumption : assumptions) {
    if (!assumption->is_about_index()) continue;
    if (leaves.empty()) leaves = symbols.leaves(condition, true);
    for (const int first : leaves) {
      const int region = region_read_by(symbols[first]);
      if (region < 0 || !is_named(region, *assumption)) continue;
      for (const int second : leaves) {
        const std::vector<Poly>& x = symbols[first].operands;
        const std::vector<Poly>& y = symbols[second].operands;
        if (first == second || region_read_by(symbols[second]) != region || x.size() != y.size())
          continue;
        const Poly a = Poly::of_symbol(first);
        const Poly b = Poly::of_symbol(second);
        const auto [u, v] = std::ranges::mismatch(x, y);
        if (assumption->kind == AssumptionKind::Increasing && u != x.end() &&
            std::equal(u + 1, x.end(), v + 1)) {
          known = symbols.both(
              known, symbols.either(symbols.at_least(*u, *v + 1), symbols.at_least(b, a)));
        } else if (assumption->kind == AssumptionKind::Unique && first < second) {
          Poly same = 1;
          for (std::size_t at = 0; at < x.size(); ++at)
            same = symbols.both(same, symbols.equal(x[at], y[at]));
          known = symbols.both(known, symbols.either(same, 1 - symbols.equal(a, b)));
        }
      }
    }
  }
  return known;
}

Set View::where(const Poly& condition) {
  return context.solver.where(symbols.both(symbols.both(facts, condition), index_facts(condition)));
}

bool View::may_start_negative(const Poly& value) {
  return possible(symbols.both(resolved(instance.reached), symbols.at_least(-1, resolved(value))));
}

bool View::may_meet(const Reference& a, const Reference& b, const Poly& order) {
  return possible(
      symbols.both(same_place(symbols, a, b, Bound::May), symbols.all({a.guard, b.guard, order})));
}

bool View::is_obscure(const Poly& value) {
  return symbols.any_leaf(value, [&](const Symbol& leaf) { return is_obscure(leaf); });
}

bool View::wanders(int region) const {
  const Region& memory = model.regions[region];
  if (memory.kind == Region::Kind::Loaded && wanders(memory.cell.region)) return true;
  return memory.kind >= Region::Kind::Loaded && memory.home >= loop;
}

bool View::types_meet(const Access& a, const Access& b) const {
  return program.types_alias || types_may_alias(*a.type, *b.type);
}

bool View::may_alias(int a, int b, bool trusts_extents) {
  if (!context.aliasing.may_overlap(a, b, loop, trusts_extents)) return false;
  return std::ranges::none_of(assumptions, [&](const Assumption* assumption) {
    return assumption->kind == AssumptionKind::Distinct && is_named(a, *assumption) &&
           is_named(b, *assumption);
  });
}

int View::variable_of(int region) const {
  int global = -1;
  for (const auto& [variable, value] : instance.values) {
    if (variable < 0 || value.address.region != region) continue;
    if (program.variables[variable].function == function()) return variable;
    if (program.variables[variable].function < 0) global = variable;
  }
  return model.regions[region].variable >= 0 ? model.regions[region].variable : global;
}

std::string View::name_of(int region) const {
  const int variable = variable_of(region);
  const Region& memory = model.regions[region];
  const bool own = variable >= 0 && program.variables[variable].function == function();
  if (!own && spellings_.contains(region)) return spellings_.at(region).front();
  if (variable >= 0) return program.variables[variable].name;
  if (memory.kind == Region::Kind::Loaded && !memory.cell.steps.empty() &&
      memory.cell.steps.back().record == -1) {
    return name_of(memory.cell.region);
  }
  return memory.name;
}

bool View::is_named(int region, const Assumption& assumption) const {
  const Region& memory = model.regions[region];
  const auto covers = [&](const std::string& name) { return assumption.covers(name); };
  return covers(memory.name) || covers(name_of(region)) ||
         (spellings_.contains(region) && std::ranges::any_of(spellings_.at(region), covers)) ||
         (memory.kind == Region::Kind::Loaded && is_named(memory.cell.region, assumption));
}

const Assumption* View::declared(AssumptionKind kind, int region) const {
  for (const Assumption* assumption : assumptions) {
    if (assumption->kind == kind && is_named(region, *assumption)) return assumption;
  }
  return nullptr;
}

bool View::is_named_inside(int region) const {
  const auto found = references.find(region);
  return found == references.end() ||
         std::ranges::all_of(found->second, [&](const Reference& reference) {
           return reference.address.frame == instance.frame && reference.address.named_at >= begin_;
         });
}

int View::find_variable(const std::string& name) const {
  const auto declared_in = [&](int function) {
    int found = -1;
    for (const auto& entry : instance.values) {
      if (entry.first < 0) continue;
      const ir::Variable& variable = program.variables[entry.first];
      if (variable.function == function && variable.name == name) found = entry.first;
    }
    return found;
  };
  for (int frame = instance.frame; frame >= 0; frame = model.frames[frame].parent) {
    int found = declared_in(model.frames[frame].function);
    if (found < 0) found = declared_in(-1);
    if (found >= 0) return found;
  }
  return -1;
}

std::string View::source_of(int leaf) const {
  for (const auto& [text, value] : loaded_) {
    if (value.symbol() == leaf) return text;
  }
  return "";
}

std::string View::describe(const Reference& reference) const {
  return text_of(program, *reference.access, name_of(reference.region()));
}

std::string describe_deed(const Context& context, const Access& access, bool writes) {
  const std::string& name = context.model->regions[access.address.region].name;
  return (writes ? "writes " : "reads ") + text_of(context.survey.program, access, name);
}

std::vector<const Reference*> distinct_references(const std::vector<Reference>& references) {
  std::set<std::vector<Poly>> seen;
  std::vector<const Reference*> kept;
  for (const Reference& reference : references) {
    const Access& access = *reference.access;
    const Address& address = reference.address;
    std::vector<Poly> key{reference.guard,
                          access.bytes,
                          access.write ? 1 : 0,
                          static_cast<std::int64_t>(access.locks),
                          access.copied_by,
                          static_cast<int>(access.reduction),
                          address.row.empty() ? 0 : address.named_at};
    key.insert(key.end(), address.row.begin(), address.row.end());
    for (const Step& step : address.steps) {
      key.insert(key.end(), {step.index, step.stride, step.record, step.declared ? 1 : 0});
    }
    if (!access.summary && seen.insert(std::move(key)).second) kept.push_back(&reference);
  }
  return kept;
}

}  // namespace loopcast::dependence
