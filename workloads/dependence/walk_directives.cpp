// The walker's OpenMP directives. It walks them as one thread would.
#include <algorithm>
#include <tuple>

#include "workloads/dependence/walker.hpp"
#include "workloads/ir/nest.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::dependence {

std::uint64_t Walker::lock_of(const ir::Directive& directive) {
  if (directive.kind == DirectiveKind::Atomic) return atomic_lock;
  if (directive.kind == DirectiveKind::Ordered) return ordered_lock;
  if (directive.kind != DirectiveKind::Critical) return 0;
  const std::uint64_t next = ordered_lock << std::min<std::size_t>(lock_bits_.size() + 1, 62);
  return lock_bits_.try_emplace({directive.is_lock, directive.name}, next).first->second;
}

void Walker::obscure(const std::string& why) {
  for (int id = construct_; id >= 0; id = model_.constructs[id].parent) {
    if (model_.constructs[id].obscurity.empty()) model_.constructs[id].obscurity = why;
  }
}

/// Whether all the threads of the team mean one place by it.
bool Walker::is_shared_here(int variable) const {
  if (survey_.is_static(variable)) return true;
  const auto region = regions_.find(variable);
  return team_ >= 0 && region != regions_.end() && model_.regions[region->second].team < team_ &&
         !copiers_.contains(region->second);
}

std::map<int, int> Walker::copy_for_task(const ir::Stmt& task) {
  const ir::Directive& directive = task.directive;
  std::set<int> copied(directive.privates.begin(), directive.privates.end());
  copied.insert(directive.first_privates.begin(), directive.first_privates.end());
  const ir::Variables own = declared_in(task.body[0]);
  const auto consider = [&](int id) {
    if (!directive.shares_by_default && !own.contains(id) && !is_shared_here(id) &&
        std::ranges::count(directive.shareds, id) == 0)
      copied.insert(id);
  };
  ir::for_each_expr(task.body[0], [&](const ir::Expr& part) {
    if (part.kind == ir::Expr::Kind::Variable) consider(part.id);
    std::ranges::for_each(part.mentions, consider);
  });
  std::map<int, int> hidden;
  for (const int id : copied) {
    hidden[id] = address_of(id).region;
    const ir::TypePtr& type = program_.variables[id].type;
    if (std::ranges::count(directive.privates, id) == 0 && !type->is_array())
      record({.address = address_of(id), .type = type, .position = task.position});
    regions_[id] = new_region({.name = program_.variables[id].name, .variable = id}).region;
  }
  return hidden;
}

void Walker::directive(const ir::Stmt& stmt) {
  const ir::Directive& directive = stmt.directive;
  Construct construct{.stmt = &stmt, .parent = construct_, .loop = loop_};
  for (const ir::ExprPtr& clause : {directive.chunk, directive.thread_count}) {
    if (clause) evaluate(*clause);
  }
  const bool is_off = directive.condition && condition(*directive.condition) == 0;
  construct.deferred = directive.kind == DirectiveKind::Task && !is_off;
  const bool recording = std::exchange(recording_, false);
  for (const ir::TaskDependence& item : directive.dependences)
    construct.places.push_back(locate(*item.place).address);
  recording_ = recording;
  const std::map<int, int> hidden =
      directive.kind == DirectiveKind::Task ? copy_for_task(stmt) : std::map<int, int>();

  const auto outer = std::tuple(team_, locks_, team_directives_, construct_, copiers_);
  if (directive.kind == DirectiveKind::Parallel) {
    team_ = teams_++;
    team_directives_.clear();
  }
  if (directive.kind == DirectiveKind::Parallel || directive.kind == DirectiveKind::For) {
    team_directives_.push_back(&directive);
  }
  if (directive.kind == DirectiveKind::For) shared_levels_ = directive.collapse;
  if (directive.kind == DirectiveKind::Simd || directive.simd) simd_ = &directive;
  if (construct.deferred) locks_ = 0;
  const std::uint64_t lock = lock_of(directive);
  locks_ |= lock;
  if (lock != 0 && team_ >= 0) forget_shared_values(stmt);

  construct.team = team_;
  construct.begin = next_access();
  construct.first_loop = static_cast<int>(model_.loops.size());
  construct.first_symbol = symbols_.size();
  construct.reached = is_off && directive.kind == DirectiveKind::Parallel ? 0 : current_.alive;
  for (const ir::Reduction& reduction : directive.reductions) {
    const int id = reduction.variable;
    const bool points = survey_.tracks(id) && program_.variables[id].type->is_pointer();
    construct.reduced.push_back(points ? value_of(id).address.region : address_of(id).region);
  }
  const int number = construct_ = static_cast<int>(model_.constructs.size());
  model_.constructs.push_back(std::move(construct));
  if (directive.kind == DirectiveKind::Other) obscure(directive.name);
  std::vector<int> copied = directive.privates;
  copied.insert(copied.end(), directive.first_privates.begin(), directive.first_privates.end());
  for (const int id : copied) copiers_[address_of(id).region] = number;
  if (directive.kind == DirectiveKind::For) {
    for (const ir::Stmt* level : ir::collapsed_loops(stmt)) {
      if (level->loop.counted) copiers_[address_of(level->loop.counted->counter).region] = number;
    }
  }

  const Environment before = current_;
  for (const ir::Stmt& step : stmt.body) execute(step);
  model_.constructs[number].end = next_access();
  // One thread's pass says nothing of what several leave behind.
  if ((directive.kind == DirectiveKind::Parallel && !directive.combined) ||
      directive.kind == DirectiveKind::Task || directive.kind == DirectiveKind::Section ||
      directive.kind == DirectiveKind::Other)
    forget_shared_values(stmt);
  // What the threads did to their copies leaves the variable itself as it was.
  for (const auto& [id, region] : hidden) {
    regions_[id] = region;
    copied.push_back(id);
  }
  for (const int id : copied) {
    lose_cells_of(id);
    if (before.values.contains(id) && std::ranges::count(directive.last_privates, id) == 0)
      current_.values[id] = before.values.at(id);
  }
  shared_levels_ = 0;
  std::tie(team_, locks_, team_directives_, construct_, copiers_) = outer;
}

// Other threads may have been through the statement too.
void Walker::forget_shared_values(const ir::Stmt& stmt) {
  const Changes& changes = survey_.changes_in(stmt);
  lose_cells([&](const Cell& each) { return changes.fields.contains(each.field); });
  for (const auto& change : changes.variables) {
    lose_cells_of(change.first);
    const ir::Variable& variable = program_.variables[change.first];
    if (current_.values.contains(change.first))
      set_value(change.first, unknown(*variable.type, variable.name));
  }
}

}  // namespace loopcast::dependence
