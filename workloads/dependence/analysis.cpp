#include "workloads/dependence/analysis.hpp"

#include <algorithm>
#include <cmath>

#include "common/quantity.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/directives.hpp"
#include "workloads/ir/fold.hpp"

namespace loopcast::dependence {
namespace {

/// A loop whose bounds are not known is taken to have so many iterations.
constexpr double usual_iterations = 100;
/// A loop that is reached in more ways is judged once, for any arguments.
constexpr std::size_t most_instances = 32;

Knowledge knowledge_of(const Workload& workload, Scope scope) {
  Knowledge knowledge{.unknown = hidden_names(workload), .any_caller = scope == Scope::AnyCaller};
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

template <class Item, class Key = std::identity>
void add_new(std::vector<Item>& into, const std::vector<Item>& items, Key key = {}) {
  for (const Item& item : items) {
    if (std::ranges::count(into, std::invoke(key, item), key) == 0) into.push_back(item);
  }
}

void merge(Judgement& all, const Judgement& one) {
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
  add_new(all.questions, one.questions, &Question::answer);
  add_new(all.remedies, one.remedies, &Question::answer);
  add_new(all.provisos, one.provisos, &Question::answer);
  if (all.guard && one.guard) add_new(*all.guard, *one.guard);
  if (!one.guard) all.guard.reset();
  add_new(all.reductions, one.reductions);
  all.is_indirect |= one.is_indirect;
  ir::Directive& scoping = all.scoping;
  add_new(scoping.privates, one.scoping.privates);
  add_new(scoping.first_privates, one.scoping.first_privates);
  add_new(scoping.last_privates, one.scoping.last_privates);
  for (const ir::Reduction& reduction : one.scoping.reductions) {
    const auto known =
        std::ranges::find(scoping.reductions, reduction.variable, &ir::Reduction::variable);
    if (known != scoping.reductions.end() &&
        ir::integer_value(known->length) != ir::integer_value(reduction.length))
      all.obstacle = "its reduction has another length at each call";
  }
  add_new(scoping.reductions, one.scoping.reductions, &ir::Reduction::variable);
  for (const auto* stronger : {&scoping.first_privates, &scoping.last_privates}) {
    for (const int id : *stronger) std::erase(scoping.privates, id);
  }
  all.relied_on.insert(one.relied_on.begin(), one.relied_on.end());
  all.refuted.insert(all.refuted.end(), one.refuted.begin(), one.refuted.end());
}

}  // namespace

Analysis::Analysis(const Workload& workload, Scope scope, std::shared_ptr<Allowance> allowance,
                   int root)
    : program(workload.program),
      assumptions(assumptions_of(workload)),
      survey_(program),
      knowledge_(knowledge_of(workload, scope)),
      allowance_(std::move(allowance)) {
  root >= 0 ? add_root(root) : add_roots(scope);
}

void Analysis::add_roots(Scope scope) {
  // Other files can call its functions if the program starts there, or goes there.
  const bool is_open = scope == Scope::AnyCaller &&
                       (ir::find_function(program, "main") < 0 || program.calls_other_files);
  const bool of_run = scope == Scope::Run && program.driver >= 0;
  if (of_run) add_root(program.driver);
  std::set<int> called;
  // Recursively, through a pointer, or by a call that is skipped.
  std::set<std::string> called_unseen;
  for (int id = 0; id < std::ssize(program.functions); ++id) {
    if (id == program.driver) continue;
    ir::for_each_expr(program.functions[id].body, [&](const ir::Expr& expr) {
      if (expr.kind == ir::Expr::Kind::Call) called.insert(expr.id);
      if (ir::is_builtin(expr, ir::Builtin::Skipped)) called_unseen.insert(expr.name);
    });
  }
  for (int id = 0; id < std::ssize(program.functions) && !of_run; ++id) {
    const ir::Function& function = program.functions[id];
    if (id != program.driver && (!called.contains(id) || called_unseen.contains(function.name) ||
                                 function.runs_unasked || (is_open && function.external)))
      add_root(id);
    // A statement that could not be read may jump anywhere, and change any variable.
    if (function.unread) add_roots_for_callees(id);
  }
  for (const ir::FoundLoop& found : ir::all_loops(program)) {
    std::vector<Instance>& instances = instances_[found.stmt->loop.id];
    if (instances.size() <= most_instances && (!instances.empty() || of_run)) continue;
    add_root(found.function);
    const Context* own = contexts_[found.function].get();
    std::erase_if(instances, [&](const Instance& place) { return place.context != own; });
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
  examine(context,
          [&] { find_overruns(program, *context.model, context.solver, context.overruns); });
  for (int id = 0; id < std::ssize(context.model->loops); ++id) {
    instances_[context.model->loops[id].stmt->loop.id].push_back({&context, id});
  }
  for (const int callee : context.model->unfollowed) add_root(callee);
}

std::string Analysis::blind_spot(const ir::FoundLoop& found) {
  const ir::Function& function = program.functions[found.function];
  const auto own = contexts_.find(found.function);
  if (own != contexts_.end() && !own->second)
    return "its function's integer arithmetic is too involved to follow";
  if (function.unread) {
    return "its function cannot be read in full: " + function.unread->cause() + ", on line " +
           std::to_string(function.unread->where().line);
  }
  return instances(found.stmt->loop.id).empty() ? "it is never reached with these values" : "";
}

bool Analysis::examine(const Instance& place, const std::function<void(View&)>& study, int end) {
  return examine(*place.context, [&] {
    View view(*place.context, place.loop, assumptions, end);
    study(view);
  });
}

bool Analysis::examine(Context& context, const std::function<void()>& study) {
  Allowance& allowance = *allowance_;
  if (allowance.left == 0) return false;
  context.solver.allow(std::max(std::min(allowance.for_each, allowance.left / 4), allowance.least));
  bool is_done = true;
  try {
    study();
  } catch (const TooComplex&) {
    allowance.for_each /= 2;
    is_done = false;
  }
  allowance.left -= std::min(context.solver.used(), allowance.left);
  return is_done;
}

double Analysis::share_of(int loop) {
  if (!shares_.empty()) return shares_[loop];
  double all = 0;
  for (const Context* context : contexts()) {
    const Model& model = *context->model;
    std::vector<double> runs, work(model.loops.size());
    for (const LoopInstance& each : model.loops) {
      const double longest = model.symbols.range(each.span()).high;
      const double step = std::max<double>(std::abs(each.step.constant().value_or(1)), 1);
      const double trips = each.counter >= 0 && std::isfinite(longest)
                               ? std::max(longest / step + 1, 0.0)
                               : usual_iterations;
      runs.push_back(trips * (each.parent < 0 ? 1 : runs[each.parent]));
    }
    for (const Access& access : model.accesses) {
      const double times = access.address.steps.empty() ? 0
                           : access.loop < 0            ? 1
                                                        : runs[access.loop];
      all += times;
      for (int id = access.loop; id >= 0; id = model.loops[id].parent) work[id] += times;
    }
    for (std::size_t id = 0; id < work.size(); ++id)
      shares_[model.loops[id].stmt->loop.id] += work[id];
  }
  for (auto& entry : shares_) entry.second /= std::max(all, 1.0);
  return shares_[loop];
}

std::vector<Context*> Analysis::contexts() const {
  std::vector<Context*> all;
  for (const auto& entry : contexts_) {
    if (entry.second) all.push_back(entry.second.get());
  }
  return all;
}

bool Analysis::is_shorter(int loop, int iterations) {
  const auto is_short = [&](const Instance& place) {
    const LoopInstance& own = place.facts();
    if (own.counter < 0) return false;
    const Poly step = own.step.constant() ? own.step * own.sign() : 1;
    Symbols& symbols = place.context->model->symbols;
    try {
      place.context->solver.allow(Allowance().least);
      const Poly enough = symbols.at_least(own.span(), step * (iterations - 1));
      return !place.context->solver.possible(symbols.both(own.reached, enough));
    } catch (const TooComplex&) {
      return false;
    }
  };
  return !instances(loop).empty() && std::ranges::all_of(instances(loop), is_short);
}

Judgement Analysis::judge_loop(const ir::FoundLoop& found) {
  if (std::string cause = blind_spot(found); !cause.empty())
    return {.verdict = Verdict::Unknown, .cause = std::move(cause)};
  // If the instances copy different variables, they are judged once more, each copying them all.
  std::set<int> copied;
  for (int round = 1;; ++round) {
    Judgement all{.testable = true, .guard = std::vector<std::string>()};
    std::set<std::set<int>> choices;
    for (const Instance& place : instances(found.stmt->loop.id)) {
      Judgement one{.verdict = Verdict::Unknown, .cause = out_of_work};
      examine(place, [&](View& view) { one = judge(view, copied); });
      merge(all, one);
      choices.insert(copied_variables(one.scoping));
      if (all.verdict == Verdict::Serial) break;
    }
    all.testable &= all.is_indirect;
    if (choices.size() == 1 || all.verdict == Verdict::Serial || round == 2) return all;
    copied = copied_variables(all.scoping);
  }
}

}  // namespace loopcast::dependence
