// Holds the user's assumptions against the values that the run has.
#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "common/text.hpp"
#include "workloads/dependence/analysis.hpp"
#include "workloads/description.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/print.hpp"

namespace loopcast::dependence {
namespace {

std::string at_loop(const View& view) {
  return fmt::format("at the loop on line {}", view.instance.stmt->position.line);
}

/// Where the condition is false in some iteration whatever the unknowns are.
void check_condition(View& view, const Assumption& assumption) {
  const Poly holds = view.assumed(*assumption.condition);
  if (holds == 1 || view.symbols.is_opaque(holds)) return;
  const Set broken =
      view.context.solver.where(view.symbols.both(view.resolved(view.instance.reached), 1 - holds));
  if (broken.empty()) return;
  const std::map<int, std::int64_t> sample = broken.sample({});
  Substitution sampled(view.symbols, std::map<int, Poly>(sample.begin(), sample.end()));
  std::set<std::string> values;
  ir::for_each_expr(assumption.condition, [&](const ir::Expr& part) {
    if (part.kind != ir::Expr::Kind::Variable && !is_reference(part)) return;
    const std::optional<Poly> held = view.evaluate(part);
    const auto value = held ? sampled(*held).constant() : std::nullopt;
    if (value) values.insert(fmt::format("{} is {}", ir::to_text(view.program, part), *value));
  });
  const std::string found =
      values.empty() ? "it is false" : join(std::vector(values.begin(), values.end()), " and ");
  throw contradiction(assumption, found + " " + at_loop(view));
}

void check_distinct(View& view, const Assumption& assumption) {
  const auto root_name = [&](const Reference& reference) -> std::string {
    const ir::Expr* expr = reference.access->expr;
    const int root =
        expr == nullptr || expr->operands.empty() ? -1 : ir::root_variable(expr->operands[0]);
    const std::string name = root >= 0 ? view.program.variables[root].name : "";
    return assumption.covers(name) ? name : "";
  };
  Substitution other = other_iteration(view.symbols, view.loop);
  for (const auto& [region, references] : view.references) {
    if (view.wanders(region)) continue;
    std::vector<std::pair<std::string, const Reference*>> named;
    for (const Reference& reference : references) {
      if (std::string name = root_name(reference); !name.empty())
        named.emplace_back(std::move(name), &reference);
    }
    for (const auto& [first, a] : named) {
      for (const auto& [second, b] : named) {
        if (first >= second) continue;
        const Reference later = b->with(other);
        const Poly meet = view.symbols.all(
            {a->guard, later.guard, same_place(view.symbols, *a, later, Bound::Must)});
        if (view.is_obscure(meet) || !view.possible(meet)) continue;
        throw contradiction(assumption, fmt::format("{} and {} reach the same elements {}", first,
                                                    second, at_loop(view)));
      }
    }
  }
}

/// What an integer array holds before the program runs; empty if that is not given.
std::vector<std::int64_t> given_values(const ir::Variable& array) {
  if (array.values) return *array.values;
  std::vector<std::int64_t> values;
  if (!array.initializer || array.initializer->kind != ir::Expr::Kind::List) return values;
  for (const ir::ExprPtr& element : array.initializer->operands) {
    if (const auto value = ir::integer_value(ir::without_casts(element))) values.push_back(*value);
  }
  return values;
}

/// For the one statement that fills an index array.
void check_filling(View& view, const Reference& write, const Assumption& assumption) {
  Symbols& symbols = view.symbols;
  if (!write.access->type->is_integer() || write.address.steps.size() != 1 ||
      write.access->expr == nullptr || !write.access->expr->type->is_integer()) {
    return;
  }
  Substitution other = other_iteration(symbols, 0);
  const Poly value = view.resolved(write.access->value);
  const Poly& place = write.address.steps[0].index;
  const bool unique = assumption.kind == AssumptionKind::Unique;
  const Poly wrong =
      unique ? symbols.equal(value, other(value)) : symbols.at_least(value, other(value) + 1);
  const Poly broken = symbols.all(
      {write.guard, other(write.guard), symbols.at_least(other(place), place + 1), wrong});
  if (symbols.is_opaque(broken) || !view.context.solver.possible(broken)) return;
  throw contradiction(assumption, view.describe(write) + (unique ? " is given a value twice"
                                                                 : " is given values that fall"));
}

/// An array is known if its values are given and never written, or if one statement computes them.
void check_index_array(View& view, int region, const Assumption& assumption) {
  const int variable = view.model.regions[region].variable;
  std::vector<int> writes;
  for (int number = 0; number < std::ssize(view.model.accesses); ++number) {
    const Access& access = view.model.accesses[number];
    if (access.write && access.certain && access.address.region == region) writes.push_back(number);
  }
  if (writes.size() == 1) check_filling(view, view.reference(writes[0]), assumption);
  if (variable < 0 || !writes.empty()) return;
  const std::vector<std::int64_t> values = given_values(view.program.variables[variable]);
  const std::string name = view.name_of(region);
  std::unordered_map<std::int64_t, std::size_t> places;
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (assumption.kind == AssumptionKind::Increasing) {
      if (at == 0 || values[at] >= values[at - 1]) continue;
      throw contradiction(assumption, fmt::format("{0}[{1}] is {2} and {0}[{3}] is {4}", name,
                                                  at - 1, values[at - 1], at, values[at]));
    }
    if (const auto [place, added] = places.emplace(values[at], at); !added) {
      throw contradiction(assumption, fmt::format("{0}[{1}] and {0}[{2}] are both {3}", name,
                                                  place->second, at, values[at]));
    }
  }
}

void check_facts(View& view, std::set<std::pair<const Assumption*, int>>& checked) {
  for (const Assumption* assumption : view.assumptions) {
    if (assumption->kind == AssumptionKind::Condition) check_condition(view, *assumption);
    if (assumption->kind == AssumptionKind::Distinct) check_distinct(view, *assumption);
    if (!assumption->is_about_index()) continue;
    for (const auto& entry : view.references) {
      if (view.is_named(entry.first, *assumption) &&
          checked.emplace(assumption, entry.first).second) {
        check_index_array(view, entry.first, *assumption);
      }
    }
  }
  const Poly reached = view.resolved(view.instance.reached);
  if (view.facts != 1 && !view.possible(1) && view.context.solver.possible(reached)) {
    const auto last = std::find_if(view.assumptions.rbegin(), view.assumptions.rend(),
                                   [](const Assumption* each) { return each->condition; });
    throw contradiction(**last, "no values satisfy all that is assumed " + at_loop(view));
  }
}

}  // namespace

void check_assumptions(const Workload& workload) {
  hidden_names(workload);
  if (workload.resolved.find("assume") == nullptr) return;
  Analysis run(workload, Scope::Run);
  const bool declares = std::ranges::any_of(run.assumptions, &Assumption::is_about_iterations);
  std::optional<Analysis> file;
  std::set<std::pair<const Assumption*, int>> checked;
  for (const ir::FoundLoop& found : ir::all_loops(workload.program)) {
    for (const Instance& place : run.instances(found.stmt->loop.id)) {
      run.examine(place, [&](View& view) { check_facts(view, checked); });
    }
    if (!declares) continue;
    // A declaration for every loop is held only against the loops whose verdicts rest on it.
    for (const auto& [assumption, conflict] : run.judge_loop(found).refuted) {
      if (!file) file.emplace(workload, Scope::File);
      const Assumption* same = &file->assumptions[assumption - run.assumptions.data()];
      if (assumption->loop >= 0 || file->judge_loop(found).relied_on.contains(same)) {
        throw contradiction(*assumption, fmt::format("in the loop on line {}, {}",
                                                     found.stmt->position.line, conflict));
      }
    }
  }
}

void add_assumptions(Workload& workload, const Document& assumptions) {
  Document all = Document::list();
  all.items = one_or_more(workload.resolved.find("assume"));
  for (const Document& text : one_or_more(&assumptions))
    all.items.push_back(Document::scalar(text.as_text(), text.where));
  workload.resolved.set("assume", std::move(all));
  check_assumptions(workload);
}

}  // namespace loopcast::dependence
