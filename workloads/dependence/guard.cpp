#include "workloads/dependence/guard.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.hpp"
#include "workloads/dependence/extremes.hpp"
#include "workloads/dependence/integers.hpp"
#include "workloads/ir/visible.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::dependence {
namespace {

/// A longer condition would cost more than it is worth, to read and to run.
constexpr std::size_t most_terms = 48;

struct Unwritable : std::exception {};

class Guard {
 public:
  Guard(View& view, const std::set<int>& copied) : view_(view), copied_(copied) {}

  void add(const Conflict& conflict) {
    if (conflict.spoils_copy) throw Unwritable();
    if (conflict.kind == ConflictKind::Conditional) return rule_out(*conflict.when);
    const int a = conflict.first->region();
    const int b = conflict.second->region();
    if (conflict.kind != ConflictKind::Aliased || a == b) throw Unwritable();
    for (const auto& [first, end] : spans_of(a)) {
      for (const auto& [other_first, other_end] : spans_of(b))
        keep(fmt::format("({} <= {} || {} <= {})", end, other_first, other_end, first));
    }
  }

  std::vector<std::string> terms;

 private:
  void keep(const std::string& term) {
    if (std::ranges::count(terms, term) == 0) terms.push_back(term);
    if (terms.size() > most_terms) throw Unwritable();
  }

  bool can_name(int variable) const {
    return variable >= 0 && variable != view_.instance.stmt->loop.counted->counter &&
           names_.reaches(variable);
  }

  /// A variable that holds the symbol as the loop starts.
  std::string name_of(int symbol, bool wide) {
    for (const bool shifted : {false, true}) {
      for (const auto& [id, value] : view_.instance.values) {
        if (!can_name(id) || !view_.program.variables[id].type->is_integer()) continue;
        const ir::Variable& variable = view_.program.variables[id];
        const auto offset = (view_.resolved(value.number) - Poly::of_symbol(symbol)).constant();
        if (!offset || (*offset != 0) != shifted) continue;
        const std::string name =
            (wide || !variable.type->is_signed ? "(long)" : "") + variable.name;
        return shifted ? fmt::format("({} {} {})", name, *offset < 0 ? '+' : '-', std::abs(*offset))
                       : name;
      }
    }
    throw Unwritable();
  }

  /// It is computed in long wherever an int could overflow.
  std::string text_of(const Poly& value) {
    std::vector<std::pair<Monomial, std::int64_t>> parts(value.terms().rbegin(),
                                                         value.terms().rend());
    std::ranges::stable_partition(parts, [](const auto& part) { return part.second > 0; });
    const auto moving =
        std::ranges::count_if(parts, [](const auto& part) { return !part.first.empty(); });
    std::string text;
    for (const auto& [monomial, factor] : parts) {
      std::vector<std::string> factors;
      if (std::abs(factor) != 1 || monomial.empty())
        factors.push_back(std::to_string(std::abs(factor)));
      const bool wide = moving > 1 || factors.size() + monomial.size() > 1;
      for (const int symbol : monomial) factors.push_back(name_of(symbol, wide));
      text += (factor < 0 ? (text.empty() ? "-" : " - ") : (text.empty() ? "" : " + ")) +
              join(factors, " * ");
    }
    return text.empty() ? "0" : text;
  }

  /// value < 0
  std::string negative(const Poly& value) {
    Poly above;
    for (const auto& [monomial, factor] : value.terms()) {
      if (factor > 0 && !monomial.empty()) above = above + Poly::of_term(monomial, factor);
    }
    if (above == 0)
      return fmt::format("{} > {}", text_of(-value + value.constant_term()), value.constant_term());
    return text_of(above) + " < " + text_of(above - value);
  }

  void rule_out(const Set& values) {
    for (const std::vector<Poly>& part : values.widened().inequalities()) {
      std::vector<std::string> escapes;
      for (const Poly& bound : part) {
        if (symbols_.range(bound).low >= 0) continue;
        try {
          escapes.push_back(negative(bound));
        } catch (const Unwritable&) {  // NOLINT(bugprone-empty-catch): fewer ways out are as safe.
        }
      }
      if (escapes.empty()) throw Unwritable();
      keep(escapes.size() == 1 ? escapes[0] : "(" + join(escapes, " || ") + ")");
    }
  }

  /// OpenMP reads the header once, and the serial loop in each iteration.
  bool is_in_header(const Reference& reference) const {
    const ir::CountedLoop& header = *view_.instance.stmt->loop.counted;
    const auto is_it = [&](const ir::Expr& part) { return &part == reference.access->expr; };
    return ir::any_expr(header.limit, is_it) || ir::any_expr(header.step, is_it);
  }

  /// Which of the pointer's elements the reference lies in.
  static Poly element_of(const Reference& reference, const Address& start,
                         const ir::Type& element) {
    const std::vector<Step>& steps = reference.address.steps;
    const std::size_t at = std::max<std::size_t>(start.steps.size(), 1) - 1;
    if (steps.size() <= at || !std::equal(steps.begin(), steps.begin() + at, start.steps.begin(),
                                          [](const Step& a, const Step& b) {
                                            return a.index == b.index && a.stride == b.stride;
                                          }))
      throw Unwritable();
    const bool is_own_step =
        steps[at].record == -1 &&
        (start.steps.empty() || start.steps[at].stride == steps[at].stride) &&
        (element.bytes > 0 ? steps[at].stride == element.bytes : steps.size() > at + 1);
    if (!is_own_step || !stays_inside(reference.address, at + 1)) throw Unwritable();
    return start.steps.empty() ? steps[at].index : steps[at].index - start.steps[at].index;
  }

  /// The first and the end of each stretch of the region that the loop touches.
  std::vector<std::pair<std::string, std::string>> spans_of(int region) {
    const std::vector<Reference>& references = view_.references.at(region);
    if (view_.wanders(region) || copied_.contains(view_.variable_of(region)) ||
        view_.model.regions[region].kind == Region::Kind::Loaded ||
        std::ranges::any_of(references, [&](const Reference& each) { return is_in_header(each); }))
      throw Unwritable();
    if (const int own = view_.model.regions[region].variable;
        can_name(own) && view_.program.variables[own].type->extent) {
      const std::string& name = view_.program.variables[own].name;
      return {{"(char *)" + name, "(char *)(&" + name + " + 1)"}};
    }
    const auto held = std::ranges::find_if(view_.instance.values, [&](const auto& entry) {
      return entry.second.address.region == region && can_name(entry.first);
    });
    if (held == view_.instance.values.end()) throw Unwritable();
    const ir::Variable& pointer = view_.program.variables[held->first];
    Address start = held->second.address;
    for (Step& step : start.steps) step.index = view_.resolved(step.index);

    std::vector<std::pair<Poly, Poly>> spans;
    std::set<Poly> signs;
    const auto resolve = [&](const Poly& value) {
      return unwrapped(symbols_, view_.resolved(value));
    };
    for (const Reference* reference : distinct_references(references)) {
      const Poly index = element_of(*reference, start, *pointer.type->element);
      const auto least = extreme(view_.model, index, view_.loop, false, signs, resolve);
      const auto most = extreme(view_.model, index, view_.loop, true, signs, resolve);
      if (!least || !most) throw Unwritable();
      const auto near = std::ranges::find_if(spans, [&](const auto& span) {
        return (span.first - *least).constant() && (span.second - *most).constant();
      });
      if (near == spans.end()) {
        spans.emplace_back(*least, *most);
        continue;
      }
      if (*(near->first - *least).constant() > 0) near->first = *least;
      if (*(near->second - *most).constant() < 0) near->second = *most;
    }
    for (const Poly& size : signs) keep(negative(-size - 1));
    const auto place = [&](const Poly& index) {
      const std::string offset = text_of(index);
      if (index == 0) return "(char *)" + pointer.name;
      return fmt::format("(char *)({} {})", pointer.name,
                         offset.starts_with('-') ? "- " + offset.substr(1) : "+ " + offset);
    };
    std::vector<std::pair<std::string, std::string>> texts;
    texts.reserve(spans.size());
    for (const auto& [least, most] : spans) texts.emplace_back(place(least), place(most + 1));
    return texts;
  }

  View& view_;
  Symbols& symbols_ = view_.symbols;
  const std::set<int>& copied_;
  ir::VisibleNames names_{view_.program, view_.function(), *view_.instance.stmt};
};

}  // namespace

std::optional<std::vector<std::string>> guard_against(View& view,
                                                      const std::vector<Conflict>& conflicts,
                                                      const std::set<int>& copied) try {
  if (conflicts.empty()) return std::vector<std::string>();
  Guard guard(view, copied);
  for (const Conflict& conflict : conflicts) guard.add(conflict);
  return guard.terms;
} catch (const Unwritable&) {
  return std::nullopt;
}

}  // namespace loopcast::dependence
