// The walker's OpenMP directives. It walks them as one thread would.
#include <algorithm>
#include <tuple>

#include "workloads/dependence/walker.hpp"

namespace loopcast::dependence {

void Walker::directive(const ir::Stmt& stmt) {
  using Kind = ir::Directive::Kind;
  const ir::Directive& directive = stmt.directive;
  for (const ir::ExprPtr& clause : {directive.chunk, directive.condition, directive.thread_count}) {
    if (clause) evaluate(*clause);
  }
  const auto outer = std::tuple(team_, locked_, team_directives_);
  if (directive.kind == Kind::Parallel) {
    team_ = teams_++;
    team_directives_.clear();
  }
  if (directive.kind == Kind::Parallel || directive.kind == Kind::For) {
    team_directives_.push_back(&directive);
  }
  if (directive.kind == Kind::For) shared_levels_ = directive.collapse;
  const bool locks = directive.kind == Kind::Critical || directive.kind == Kind::Atomic;
  locked_ |= locks;
  if (locks && team_ >= 0) forget_shared_values(stmt);

  Construct construct{.stmt = &stmt,
                      .team = team_,
                      .loop = loop_,
                      .begin = static_cast<int>(model_.accesses.size()),
                      .first_loop = static_cast<int>(model_.loops.size()),
                      .first_symbol = symbols_.size(),
                      .reached = state_.alive};
  for (const ir::Reduction& reduction : directive.reductions) {
    const int id = reduction.variable;
    const bool points = survey_.tracks(id) && program_.variables[id].type->is_pointer();
    construct.reduced.push_back(points ? value_of(id).address.region : address_of(id).region);
  }
  const std::size_t number = model_.constructs.size();
  const bool listed = !locks && directive.kind != Kind::Simd;
  if (listed) model_.constructs.push_back(std::move(construct));

  const State before = state_;
  for (const ir::Stmt& step : stmt.body) execute(step);
  // What the threads did to their copies leaves the variable itself as it was.
  for (const auto* ids : {&directive.privates, &directive.first_privates}) {
    for (const int id : *ids) {
      lose_cells_of(id);
      if (before.values.contains(id) && std::ranges::count(directive.last_privates, id) == 0)
        state_.values[id] = before.values.at(id);
    }
  }
  if (listed) model_.constructs[number].end = static_cast<int>(model_.accesses.size());
  shared_levels_ = 0;
  std::tie(team_, locked_, team_directives_) = outer;
}

// Other threads may have been through the section first.
void Walker::forget_shared_values(const ir::Stmt& locked) {
  const Changes changes = survey_.changes_in(locked);
  lose_cells([&](const Cell& each) { return changes.fields.contains(each.field); });
  for (const auto& change : changes.variables) {
    lose_cells_of(change.first);
    const ir::Variable& variable = program_.variables[change.first];
    if (state_.values.contains(change.first))
      set_value(change.first, unknown(*variable.type, variable.name));
  }
}

}  // namespace loopcast::dependence
