#include "workloads/dependence/analysis.hpp"

#include <algorithm>

#include "common/quantity.hpp"
#include "workloads/ir/fold.hpp"

namespace loopcast::dependence {
namespace {

/// Of isl's, for one loop at one site: a second or two. Each loop that runs out halves the next
/// one's allowance, down to the least.
constexpr unsigned long most_operations = 8'000'000;
constexpr unsigned long least_operations = 250'000;
/// A glance gets this fraction of both.
constexpr unsigned long glance_divisor = 32;
/// A loop that is reached in more ways is judged once, for any arguments.
constexpr std::size_t most_sites = 32;

/// A statement that the front end could not read may jump anywhere, and change any variable.
bool has_unread_statement(const ir::Function& function) {
  bool found = false;
  ir::for_each_expr(function.body, [&](const ir::Expr& expr) {
    found |=
        ir::is_builtin(expr, ir::Builtin::Skipped) && expr.name == "code that cannot be modelled";
  });
  return found;
}

Knowledge knowledge_of(const Workload& workload, Scope scope) {
  Knowledge knowledge{.unknown = hidden_names(workload)};
  if (scope == Scope::Run) knowledge.unknown.clear();
  const Document* given = workload.resolved.find("params");
  if (given == nullptr || workload.program.entry < 0) return knowledge;
  for (const int id : workload.program.functions[workload.program.entry].parameters) {
    const ir::Variable& parameter = workload.program.variables[id];
    if (!parameter.type->is_integer() || given->find(parameter.name) == nullptr) continue;
    if (const auto value = parse_integer(workload.params.at(parameter.name)))
      knowledge.values[parameter.name] = *value;
  }
  return knowledge;
}

std::set<int> copied_variables(const Scoping& scoping) {
  std::set<int> ids;
  for (const auto* list : {&scoping.privates, &scoping.first_privates, &scoping.last_privates})
    ids.insert(list->begin(), list->end());
  for (const ir::Reduction& reduction : scoping.reductions) ids.insert(reduction.variable);
  return ids;
}

template <class Item, class Key>
void add_new(std::vector<Item>& into, const std::vector<Item>& items, Key key) {
  for (const Item& item : items) {
    if (std::none_of(into.begin(), into.end(),
                     [&](const Item& old) { return key(old) == key(item); }))
      into.push_back(item);
  }
}

void merge(Judgement& all, const Judgement& one) {
  const auto itself = [](const auto& item) { return item; };
  const auto by_variable = [](const auto& item) { return item.variable; };
  if (one.verdict > all.verdict) {
    all.verdict = one.verdict;
    all.cause = one.cause;
  }
  if (all.obstacle.empty()) all.obstacle = one.obstacle;
  if (all.scattered.empty()) all.scattered = one.scattered;
  if (all.unnamed.empty()) all.unnamed = one.unnamed;
  all.atomics.insert(one.atomics.begin(), one.atomics.end());
  all.testable &= one.testable || (one.verdict <= Verdict::Reduction && one.obstacle.empty() &&
                                   one.scattered.empty() && one.unnamed.empty());
  add_new(all.questions, one.questions, [](const Question& question) { return question.answer; });
  add_new(all.remedies, one.remedies, [](const Question& question) { return question.answer; });
  add_new(all.reductions, one.reductions, itself);
  add_new(all.watched, one.watched, by_variable);
  add_new(all.index_arrays, one.index_arrays, itself);
  Scoping& scoping = all.scoping;
  add_new(scoping.privates, one.scoping.privates, itself);
  add_new(scoping.first_privates, one.scoping.first_privates, itself);
  add_new(scoping.last_privates, one.scoping.last_privates, itself);
  add_new(scoping.reductions, one.scoping.reductions, by_variable);
  for (const auto* stronger : {&scoping.first_privates, &scoping.last_privates}) {
    for (const int id : *stronger) std::erase(scoping.privates, id);
  }
  all.relied_on.insert(one.relied_on.begin(), one.relied_on.end());
  all.refuted.insert(all.refuted.end(), one.refuted.begin(), one.refuted.end());
}

}  // namespace

Analysis::Analysis(const Workload& workload, Scope scope, Effort effort)
    : program(workload.program),
      assumptions(assumptions_of(workload)),
      survey_(program),
      knowledge_(knowledge_of(workload, scope)),
      operations_(most_operations / (effort == Effort::Glance ? glance_divisor : 1)),
      least_operations_(least_operations / (effort == Effort::Glance ? glance_divisor : 1)) {
  const bool of_run = scope == Scope::Run && program.driver >= 0;
  if (of_run) add_root(program.driver);
  std::set<int> called;
  std::set<std::string>
      called_unseen;  // Recursively, through a pointer, or by a call that is skipped.
  for (int id = 0; id < std::ssize(program.functions); ++id) {
    if (id == program.driver) continue;
    ir::for_each_expr(program.functions[id].body, [&](const ir::Expr& expr) {
      if (expr.kind == ir::Expr::Kind::Call) called.insert(expr.id);
      if (ir::is_builtin(expr, ir::Builtin::Skipped)) called_unseen.insert(expr.name);
    });
  }
  for (int id = 0; id < std::ssize(program.functions) && !of_run; ++id) {
    const ir::Function& function = program.functions[id];
    if (id != program.driver && (!called.contains(id) || called_unseen.contains(function.name)))
      add_root(id);
    if (has_unread_statement(function)) add_roots_for_callees(id);
  }
  for (const ir::FoundLoop& found : ir::all_loops(program)) {
    std::vector<Site>& sites = sites_[found.stmt->loop.id];
    if (sites.size() <= most_sites && (!sites.empty() || of_run)) continue;
    add_root(found.function);
    const Context* own = contexts_[found.function].get();
    std::erase_if(sites, [&](const Site& site) { return site.context != own; });
  }
}

void Analysis::add_roots_for_callees(int function) {
  ir::for_each_expr(program.functions[function].body, [&](const ir::Expr& expr) {
    if (expr.kind == ir::Expr::Kind::Call) add_root(expr.id);
  });
}

void Analysis::add_root(int function) {
  if (!contexts_.try_emplace(function).second) return;
  try {
    contexts_[function] =
        std::make_unique<Context>(survey_, build_model(survey_, knowledge_, function));
  } catch (const TooComplex&) {
    return add_roots_for_callees(function);
  }
  Context& context = *contexts_[function];
  for (int id = 0; id < std::ssize(context.model->loops); ++id) {
    sites_[context.model->loops[id].stmt->loop.id].push_back({&context, id});
  }
  for (const int callee : context.model->unfollowed) add_root(callee);
}

std::string Analysis::blind_spot(const ir::FoundLoop& found) {
  const ir::Function& function = program.functions[found.function];
  const auto own = contexts_.find(found.function);
  if (own != contexts_.end() && !own->second)
    return "its function's integer arithmetic is too involved to follow";
  if (function.unsupported && has_unread_statement(function)) {
    return "its function cannot be read in full: " + function.unsupported->cause() + ", on line " +
           std::to_string(function.unsupported->where().line);
  }
  return sites(found.stmt->loop.id).empty() ? "it is never reached with these values" : "";
}

bool Analysis::examine(const Site& site, const std::function<void(View&)>& study, int end) {
  return examine(*site.context, [&] {
    View view(*site.context, site.loop, assumptions, end);
    study(view);
  });
}

bool Analysis::examine(Context& context, const std::function<void()>& study) {
  try {
    context.solver.allow(operations_);
    study();
    return true;
  } catch (const TooComplex&) {
    operations_ = std::max(operations_ / 2, least_operations_);
    return false;
  }
}

std::vector<Context*> Analysis::contexts() const {
  std::vector<Context*> all;
  for (const auto& entry : contexts_) {
    if (entry.second) all.push_back(entry.second.get());
  }
  return all;
}

LoopRace Analysis::race_in(int loop) {
  LoopRace worst;
  for (const Site& site : sites(loop)) {
    if (site.context->model->loops[site.loop].directives.empty()) continue;
    examine(site, [&](View& view) {
      LoopRace found = find_race(view);
      if (!found.certain.empty() || worst.possible.empty()) worst = std::move(found);
    });
    if (!worst.certain.empty()) break;
  }
  return worst;
}

bool Analysis::is_shorter(int loop, int iterations) {
  return !sites(loop).empty() &&
         std::all_of(sites(loop).begin(), sites(loop).end(), [&](const Site& site) {
           const LoopInstance& instance = site.context->model->loops[site.loop];
           if (instance.counter < 0) return false;
           const int sign = instance.rising ? 1 : -1;
           const Poly step = instance.step.constant() ? instance.step * sign : 1;
           Symbols& symbols = site.context->model->symbols;
           try {
             site.context->solver.allow(least_operations);
             const Poly enough =
                 symbols.at_least((instance.last - instance.first) * sign, step * (iterations - 1));
             return !site.context->solver.possible(symbols.both(instance.reached, enough));
           } catch (const TooComplex&) {
             return false;
           }
         });
}

Judgement Analysis::judge_sites(const std::vector<Site>& sites, const std::set<int>& copied,
                                bool& agreed) {
  Judgement all{.testable = true};
  std::set<std::set<int>> choices;
  for (const Site& site : sites) {
    Judgement one;
    if (!examine(site, [&](View& view) { one = judge(view, copied); })) {
      one = {.verdict = Verdict::Unknown, .cause = "the analysis reached its limit of work"};
    }
    merge(all, one);
    choices.insert(copied_variables(one.scoping));
    if (all.verdict == Verdict::Serial) break;
  }
  agreed = choices.size() == 1 || all.verdict == Verdict::Serial;
  all.testable &= !all.watched.empty();
  return all;
}

Judgement Analysis::judge_loop(const ir::FoundLoop& found) {
  if (std::string cause = blind_spot(found); !cause.empty())
    return {.verdict = Verdict::Unknown, .cause = std::move(cause)};
  const std::vector<Site>& places = sites(found.stmt->loop.id);
  bool agreed = false;
  const Judgement first = judge_sites(places, {}, agreed);
  return agreed ? first : judge_sites(places, copied_variables(first.scoping), agreed);
}

}  // namespace loopcast::dependence
