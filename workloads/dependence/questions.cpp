#include "workloads/dependence/questions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "common/text.hpp"

namespace loopcast::dependence {
namespace {

/// A fixed unknown in the user's terms: it is `name` less `offset`.
struct Spelling {
  std::string name;
  std::int64_t offset = 0;
};

std::optional<Spelling> spell(View& view, int leaf) {
  std::optional<Spelling> best;
  int best_rank = 0;
  for (const auto& [id, value] : view.instance.values) {
    if (id < 0) continue;
    const ir::Variable& variable = view.program.variables[id];
    const auto offset = (view.resolved(value.number) - Poly::of_symbol(leaf)).constant();
    if (!offset || view.find_variable(variable.name) != id) continue;
    const int rank = 1 + (variable.name == view.symbols[leaf].name ? 1 : 0) +
                     (*offset == 0 ? 4 : 0) +
                     (variable.function == view.function() || variable.function < 0 ? 2 : 0);
    if (rank <= best_rank) continue;
    best_rank = rank;
    best = {variable.name, *offset};
  }
  if (best) return best;
  const std::string text = view.source_of(leaf);
  return text.empty() ? std::nullopt : std::optional(Spelling{text});
}

/// `value >= 0` or `value == 0` as people write it, or nothing if the user has no names for its
/// parts.
std::optional<std::string> inequality_text(View& view, const Poly& value, bool equal = false) {
  std::vector<std::string> sides[2];
  std::int64_t constant = 0;
  for (const auto& [monomial, coefficient] : value.terms()) {
    if (monomial.empty()) {
      constant += coefficient;
      continue;
    }
    const std::optional<Spelling> spelling = spell(view, monomial[0]);
    if (!spelling) return std::nullopt;
    constant -= coefficient * spelling->offset;
    const std::int64_t size = std::abs(coefficient);
    sides[coefficient > 0 ? 0 : 1].push_back(
        size == 1 ? spelling->name : fmt::format("{} * {}", size, spelling->name));
  }
  const std::string left = join(sides[0], " + ");
  const std::string right = join(sides[1], " + ");
  if (equal && (left.empty() || right.empty()))
    return fmt::format("{}{} == {}", left, right, left.empty() ? constant : -constant);
  const char* relation = equal ? "==" : ">=";
  if (right.empty())
    return constant == 0 ? left + " >= 0" : fmt::format("{} > {}", left, -constant - 1);
  if (left.empty())
    return constant == 0 ? right + " <= 0" : fmt::format("{} < {}", right, constant + 1);
  if (constant == -1 && !equal) return fmt::format("{} > {}", left, right);
  if (constant == 0) return fmt::format("{} {} {}", left, relation, right);
  return fmt::format("{} {} {} {} {}", left, relation, right, constant < 0 ? '+' : '-',
                     std::abs(constant));
}

/// Chooses inequalities that rule out conflicts and still leave the loops long.
class Conditions {
 public:
  explicit Conditions(View& view) : view_(view) {}

  bool rule_out(const Conflict& conflict) {
    const std::size_t before = chosen_.size();
    const auto avoid = [&](const std::vector<Poly>& part) {
      const Set region = all_hold(part);
      return (all_hold(chosen_) & region).empty() || choose(part, *conflict.long_loops);
    };
    if (!std::ranges::all_of(conflict.when->widened().inequalities(), avoid) ||
        !(all_hold(chosen_) & *conflict.when).empty()) {
      chosen_.resize(before);
      return false;
    }
    excluded_.push_back(*conflict.when);
    return true;
  }

  /// Without those that later choices made needless.
  std::string text() {
    for (std::size_t at = 0; at < chosen_.size();) {
      std::vector<Poly> others = chosen_;
      others.erase(others.begin() + at);
      const Set allowed = all_hold(others);
      if (std::ranges::all_of(excluded_, [&](const Set& set) { return (allowed & set).empty(); })) {
        chosen_ = others;
      } else {
        ++at;
      }
    }
    std::vector<std::string> texts;
    texts.reserve(chosen_.size());
    for (auto value = chosen_.begin(); value != chosen_.end(); ++value) {
      const auto opposite = std::ranges::find(chosen_, -*value);
      if (opposite > value)
        texts.push_back(*inequality_text(view_, *value, opposite != chosen_.end()));
    }
    return join(texts, " && ");
  }

 private:
  Set all_hold(const std::vector<Poly>& values) {
    Poly all = 1;
    for (const Poly& value : values)
      all = view_.symbols.both(all, view_.symbols.at_least(value, 0));
    return view_.where(all);
  }

  // Sizes and offsets are usually positive, so a way out that allows for that comes first.
  bool choose(const std::vector<Poly>& part, const Set& long_loops) {
    const Set before =
        all_hold(chosen_) & long_loops & view_.where(view_.resolved(view_.instance.reached));
    for (const bool positive : {true, false}) {
      for (const Poly& bound : part) {
        std::vector<Poly> wanted{-bound - 1};
        if (bound.constant() || !inequality_text(view_, wanted[0])) continue;
        for (const int leaf : view_.symbols.leaves(bound)) {
          if (positive) wanted.push_back(Poly::of_symbol(leaf) - 1);
        }
        if ((before & all_hold(wanted)).empty()) continue;
        chosen_.push_back(wanted[0]);
        return true;
      }
    }
    return false;
  }

  View& view_;
  std::vector<Poly> chosen_;
  std::vector<Set> excluded_;
};

/// Tries what could be said of the index array, as the analysis would take it.
std::optional<Question> ask_about_index(View& view, const Conflict& conflict) {
  if (conflict.index_regions.size() != 1) return std::nullopt;
  const std::string name = view.name_of(*conflict.index_regions.begin());
  for (const bool unique : {true, false}) {
    const Assumption guess{.kind = unique ? AssumptionKind::Unique : AssumptionKind::Increasing,
                           .names = {name}};
    struct Restore {
      View& view;
      ~Restore() { view.assumptions.pop_back(); }
    };
    view.assumptions.push_back(&guess);
    const Restore restore{view};
    const std::optional<Conflict> left = Conflicts(view).between(*conflict.first, *conflict.second);
    if (left && left->kind != ConflictKind::Aliased) continue;
    return unique ? Question{name + " holds no value twice", "unique(" + name + ")"}
                  : Question{"the values in " + name + " never fall", "increasing(" + name + ")"};
  }
  return std::nullopt;
}

/// Whether an assumption can name it.
bool is_plain(const std::string& name) {
  return !name.empty() && name.find_first_of(" (),*") == std::string::npos;
}

std::optional<Question> ask_about_pointers(const View& view, const Conflict& conflict) {
  const std::string a = view.name_of(conflict.first->region());
  const std::string b = view.name_of(conflict.second->region());
  if (!is_plain(a) || !is_plain(b) || view.wanders(conflict.first->region())) return std::nullopt;
  if (a == b)
    return Question{fmt::format("the rows of {} do not overlap", a), "distinct(" + a + ")"};
  const auto [x, y] = std::minmax(a, b);
  return Question{fmt::format("{} and {} do not overlap", x, y),
                  fmt::format("distinct({}, {})", x, y)};
}

}  // namespace

Question ask_independence(const View& view, const std::string& name) {
  const std::string& label = view.instance.stmt->loop.label;
  if (!is_plain(name)) return {"its iterations are independent", "independent in " + label};
  return {fmt::format("no iteration uses an element of {} that another writes", name),
          fmt::format("independent({}) in {}", name, label)};
}

std::vector<Question> questions_about(View& view, const std::vector<Conflict>& conflicts) {
  std::vector<Question> questions;
  Conditions conditions(view);
  for (const Conflict& conflict : conflicts) {
    if (conflict.kind == ConflictKind::Conditional && conditions.rule_out(conflict)) continue;
    std::optional<Question> question;
    if (conflict.kind == ConflictKind::Subscript) question = ask_about_index(view, conflict);
    if (conflict.kind == ConflictKind::Aliased) question = ask_about_pointers(view, conflict);
    if (!question) question = ask_independence(view, view.name_of(conflict.first->region()));
    if (std::ranges::count(questions, question->answer, &Question::answer) == 0)
      questions.push_back(*question);
  }
  if (const std::string text = conditions.text(); !text.empty())
    questions.insert(questions.begin(), {text, text});
  return questions;
}

}  // namespace loopcast::dependence
