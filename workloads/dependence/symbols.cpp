#include "workloads/dependence/symbols.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>

namespace loopcast::dependence {
using SymbolKind = Symbol::Kind;

Poly Symbols::fresh(SymbolKind kind, std::string name, int home, Range range) {
  table_.push_back({.kind = kind, .name = std::move(name), .home = home, .range = range});
  return Poly::of_symbol(static_cast<int>(table_.size()) - 1);
}

Poly Symbols::intern(Symbol symbol) {
  const auto [entry, added] = interned_.try_emplace(
      {symbol.kind, symbol.name, symbol.number, symbol.operands}, static_cast<int>(table_.size()));
  if (added) {
    const int rise = symbol.kind >= SymbolKind::NonNegative ? 0 : 1;
    for (const Poly& operand : symbol.operands) {
      symbol.home = std::max(symbol.home, home(operand));
      symbol.height = std::max(symbol.height, height(operand) + rise);
      for (const auto& term : operand.terms())
        for (const int part : term.first) symbol.twin |= table_[part].twin;
    }
    table_.push_back(std::move(symbol));
  }
  return Poly::of_symbol(entry->second);
}

Poly Symbols::function(std::string name, std::vector<Poly> operands, std::int64_t number,
                       Range range) {
  return intern({.kind = SymbolKind::Function,
                 .name = std::move(name),
                 .number = number,
                 .operands = std::move(operands),
                 .range = range});
}

int Symbols::product(const Monomial& monomial) {
  std::vector<Poly> factors;
  for (const int symbol : monomial) factors.push_back(Poly::of_symbol(symbol));
  return function("*", std::move(factors)).symbol();
}

Poly Symbols::twin(int leaf) {
  if (!twins_.contains(leaf)) {
    const Symbol& original = table_[leaf];
    twins_[leaf] = fresh(original.is_opaque() ? SymbolKind::Unknown : original.kind, original.name,
                         original.home, original.range);
    table_.back().twin = true;
  }
  return twins_[leaf];
}

Poly Symbols::quotient(const Poly& value, std::int64_t divisor) {
  assert(divisor > 0);
  if (const auto known = value.constant()) return *known / divisor;
  if (const auto exact = value.divide_exactly(divisor)) return *exact;
  const Range bounds = range(value);
  return intern({.kind = SymbolKind::Quotient,
                 .number = divisor,
                 .operands = {value},
                 .range = {std::trunc(bounds.low / divisor), std::trunc(bounds.high / divisor)}});
}

Poly Symbols::floor(const Poly& value, std::int64_t divisor) {
  assert(divisor > 0);
  if (const auto known = value.constant()) return *known / divisor - (*known % divisor < 0 ? 1 : 0);
  if (const auto exact = value.divide_exactly(divisor)) return *exact;
  const Range bounds = range(value);
  return intern({.kind = SymbolKind::Floor,
                 .number = divisor,
                 .operands = {value},
                 .range = {std::floor(bounds.low / divisor), std::floor(bounds.high / divisor)}});
}

Poly Symbols::wrap(const Poly& value, int bits) {
  if (range(value).low >= 0) return value;
  return intern(
      {.kind = SymbolKind::Wrap, .number = bits, .operands = {value}, .range = {.low = 0}});
}

// Floors and ceilings are written n < 0 ? -((-n + d - 1) / d) : n / d, and the like.
std::optional<Poly> Symbols::rounded_quotient(const Poly& condition, const Poly& then,
                                              const Poly& otherwise) {
  if (otherwise.symbol() < 0 || table_[otherwise.symbol()].kind != SymbolKind::Quotient)
    return std::nullopt;
  const Poly dividend = table_[otherwise.symbol()].operands[0];
  const std::int64_t divisor = table_[otherwise.symbol()].number;
  if ((condition != at_least(-1, dividend) && condition != at_least(divisor - 2, dividend)) ||
      then != -quotient(-dividend + (divisor - 1), divisor))
    return std::nullopt;
  return floor(dividend, divisor);
}

std::optional<std::pair<Poly, Poly>> Symbols::extremum(int symbol, bool greatest) {
  if (table_[symbol].kind != SymbolKind::Select) return std::nullopt;
  const std::vector<Poly>& operands = table_[symbol].operands;
  const int test = operands[0].symbol();
  if (test < 0 || table_[test].kind != SymbolKind::NonNegative) return std::nullopt;
  const Poly lead = (operands[1] - operands[2]) * (greatest ? 1 : -1);
  if (table_[test].operands[0] != lead && table_[test].operands[0] != lead - 1) return std::nullopt;
  return std::pair(operands[1], operands[2]);
}

Poly Symbols::select(const Poly& condition, const Poly& then, const Poly& otherwise) {
  if (condition == 1 || then == otherwise) return then;
  if (condition == 0) return otherwise;
  if (auto rounded = rounded_quotient(condition, then, otherwise)) return *rounded;
  return intern({.kind = SymbolKind::Select,
                 .operands = {condition, then, otherwise},
                 .range = hull(range(then), range(otherwise))});
}

Poly Symbols::at_least(const Poly& a, const Poly& b) {
  const Poly difference = a - b;
  if (const auto known = difference.constant()) return *known >= 0 ? 1 : 0;
  // Below a minimum is below both, which keeps the solver's sets in one piece.
  for (const auto& [monomial, factor] : difference.terms()) {
    const auto sides = monomial.size() == 1 ? extremum(monomial[0], factor < 0) : std::nullopt;
    if (!sides) continue;
    const Poly rest = difference - Poly::of_term(monomial, factor);
    return both(at_least(rest + sides->first * factor, 0),
                at_least(rest + sides->second * factor, 0));
  }
  return intern({.kind = SymbolKind::NonNegative, .operands = {difference}, .range = {0, 1}});
}

Poly Symbols::within(const Poly& value, const Poly& extent) {
  return both(at_least(value, 0), at_least(extent, value + 1));
}

Poly Symbols::both(const Poly& a, const Poly& b) {
  if (a == 0 || b == 0 || a + b == 1) return 0;
  if (a == 1 || a == b) return b;
  if (b == 1) return a;
  return intern({.kind = SymbolKind::And, .operands = {a, b}, .range = {0, 1}});
}

Poly Symbols::all(std::initializer_list<Poly> conditions) {
  Poly result = 1;
  for (const Poly& condition : conditions) result = both(result, condition);
  return result;
}

Poly Symbols::either(const Poly& a, const Poly& b) {
  // The two arms of a branch join again as the condition under which it was reached.
  if (a.symbol() >= 0 && b.symbol() >= 0) {
    const Symbol& left = table_[a.symbol()];
    const Symbol& right = table_[b.symbol()];
    if (left.kind == SymbolKind::And && right.kind == SymbolKind::And &&
        left.operands[0] == right.operands[0]) {
      return both(left.operands[0], either(left.operands[1], right.operands[1]));
    }
  }
  return 1 - both(1 - a, 1 - b);
}

Poly Symbols::truth(const Poly& value) {
  for (const int symbol : {value.symbol(), (1 - value).symbol()}) {
    if (symbol >= 0 && table_[symbol].kind >= SymbolKind::NonNegative) return value;
  }
  return 1 - equal(value, 0);
}

bool Symbols::plainly_implies(Poly a, const Poly& b) const {
  while (a != b && a.symbol() >= 0 && table_[a.symbol()].kind == SymbolKind::And) {
    a = table_[a.symbol()].operands[0];
  }
  return a == b || b == 1;
}

int Symbols::highest(const Poly& value, int Symbol::* measure, int least) const {
  int found = least;
  for (const auto& term : value.terms())
    for (const int symbol : term.first) found = std::max(found, table_[symbol].*measure);
  return found;
}

Range Symbols::range(const Poly& value) const {
  return ir::range_over(value, [&](int symbol) { return table_[symbol].range; });
}

std::set<int> Symbols::leaves(const Poly& value, bool deep) {
  std::set<int> found;
  std::set<int> seen;
  std::vector<const Poly*> pending{&value};
  while (!pending.empty()) {
    const Poly& next = *pending.back();
    pending.pop_back();
    for (const auto& [monomial, coefficient] : next.terms()) {
      if (monomial.empty()) continue;
      const int symbol = monomial.size() == 1 ? monomial[0] : product(monomial);
      if (!seen.insert(symbol).second) continue;
      if (table_[symbol].is_leaf()) found.insert(symbol);
      if (table_[symbol].is_leaf() && !deep) continue;
      for (const Poly& operand : table_[symbol].operands) pending.push_back(&operand);
    }
  }
  return found;
}

bool Symbols::any_leaf(const Poly& value, const std::function<bool(const Symbol&)>& test,
                       bool deep) {
  return std::ranges::any_of(leaves(value, deep), [&](int leaf) { return test(table_[leaf]); });
}

Poly Symbols::rebuild(const Symbol& symbol, std::vector<Poly> operands) {
  switch (symbol.kind) {
    case SymbolKind::Quotient:
      return quotient(operands[0], symbol.number);
    case SymbolKind::Floor:
      return floor(operands[0], symbol.number);
    case SymbolKind::Wrap:
      return wrap(operands[0], static_cast<int>(symbol.number));
    case SymbolKind::Select:
      return select(operands[0], operands[1], operands[2]);
    case SymbolKind::NonNegative:
      return at_least(operands[0], 0);
    case SymbolKind::And:
      return both(operands[0], operands[1]);
    default:
      return function(symbol.name, std::move(operands), symbol.number, symbol.range);
  }
}

const Poly& Substitution::replacement(int symbol) {
  if (const auto found = done_.find(symbol); found != done_.end()) return found->second;
  std::optional<Poly> result = rule_(symbol);
  if (!result) {
    const Symbol& original = symbols_[symbol];
    std::vector<Poly> operands;
    operands.reserve(original.operands.size());
    for (const Poly& operand : original.operands) operands.push_back((*this)(operand));
    result = operands == original.operands ? Poly::of_symbol(symbol)
                                           : symbols_.rebuild(original, std::move(operands));
  }
  return done_[symbol] = *result;
}

Poly Substitution::operator()(const Poly& value) {
  Poly sum;
  for (const auto& [monomial, coefficient] : value.terms()) {
    Poly term = coefficient;
    for (const int symbol : monomial) term = term * replacement(symbol);
    sum = sum + term;
  }
  return sum;
}

Substitution other_iteration(Symbols& symbols, int loop) {
  return {symbols, [&symbols, loop](int symbol) -> std::optional<Poly> {
            if (symbols[symbol].home < loop) return Poly::of_symbol(symbol);
            if (symbols[symbol].kind < SymbolKind::Function) return symbols.twin(symbol);
            return std::nullopt;
          }};
}

}  // namespace loopcast::dependence
