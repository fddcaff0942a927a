// Finds the loops with subscripted subscripts, and puts each under its test.
#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "models/policy/dependence_test.hpp"
#include "workloads/adaptive/passes.hpp"
#include "workloads/adaptive/regions.hpp"
#include "workloads/adaptive/tested_loop.hpp"
#include "workloads/dependence/report.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/directives.hpp"
#include "workloads/ir/nest.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::adaptive {
namespace {

using ir::Directive;
using Value = policy::DependenceTest::Value;

struct Candidate {
  int function = -1;
  int id = -1;
  std::string label;
  std::string mode;
  bool marked = false;  ///< The source has `parallel for` on it.
  Stmt region;
  TestedLoop facts;
  int site = -1;

  /// Whether `stmt` is what the tested versions are to replace.
  bool is(Stmt& stmt) const {
    if (!marked) return stmt.loop.id == id;
    Stmt* shared = is_directive(stmt, Directive::Kind::Parallel) ? shared_loop_of(stmt) : nullptr;
    return shared != nullptr && ir::sole_statement(shared->body[0]).loop.id == id;
  }
};

class Tester {
 public:
  Tester(Point& point, Plan& plan)
      : point_(point), program_(point.workload.program), plan_(plan), places_(program_) {}

  void run() {
    for (const int function : serial_functions(program_))
      find(function, program_.functions[function].body);
    if (candidates_.empty()) {
      plan_.notes.emplace_back(
          "dependence_test found no loop to test that writes through an index array");
    }
    for (Candidate& candidate : candidates_) {
      if (candidate.mode == "none") continue;
      using Kind = policy::DecisionPoint::Kind;
      candidate.site = plan_.add({candidate.mode == "reuse" ? Kind::ReuseTest : Kind::AlwaysTest},
                                 {candidate.label, "dependence_test=" + candidate.mode});
      if (candidate.mode != "reuse") continue;
      for (const int function : ir::reachable_functions(program_, program_.entry)) {
        announce_writes(program_.functions[function].body, candidate);
      }
    }
    for (const Candidate& candidate : candidates_)
      replace(program_.functions[candidate.function].body, candidate);
  }

 private:
  void decline(const std::string& label, const std::string& why) {
    plan_.notes.push_back(
        fmt::format("loop {} runs as written, with no dependence test: {}", label, why));
  }

  void find(int function, Stmt& stmt) {
    const bool is_region = is_directive(stmt, Directive::Kind::Parallel);
    if (Stmt* shared = is_region ? shared_loop_of(stmt) : nullptr) {
      consider(function, ir::sole_statement(shared->body[0]), &stmt);
    } else if (is_region) {
      ir::change_each_stmt(stmt, [&](Stmt& inner) {
        if (!is_directive(inner, Directive::Kind::For)) return;
        const ir::Loop& loop = ir::sole_statement(inner.body[0]).loop;
        if (mode_of(loop.id).value_or("none") == "none" ||
            !examine(program_, places_, make_directive({}, inner)).indirect)
          return;
        decline(loop.label, "it shares its parallel region with other code");
      });
    } else if (stmt.kind != Stmt::Kind::Directive &&
               !(stmt.loop.counted && consider(function, stmt, nullptr))) {
      for (Stmt& child : stmt.body) find(function, child);
    }
  }

  std::optional<std::string> mode_of(int loop) const {
    return setting_of(point_.settings, {loop}, &LoopSettings::dependence_test);
  }

  /// Null unless the analysis finds that only the subscripts stand in the way.
  const Directive* scoping_of(const Stmt& loop) {
    if (has_stmt(loop, Stmt::Kind::Directive) ||
        !examine(program_, places_, make_parallel_for({Directive::Kind::For}, loop)).sweeps)
      return nullptr;
    if (reports_.empty())
      reports_ = dependence::analyze_loops(point_.workload, dependence::Scope::Run);
    const auto report = std::ranges::find(reports_, loop.loop.id, &dependence::LoopReport::loop);
    return report != reports_.end() && report->testable ? &report->scoping : nullptr;
  }

  bool consider(int function, const Stmt& loop, const Stmt* region) {
    const auto mode = mode_of(loop.loop.id);
    if (!mode) return false;
    Candidate candidate{function, loop.loop.id, loop.loop.label, *mode, region != nullptr};
    if (region != nullptr) {
      candidate.region = *region;
    } else if (const Directive* scoping = scoping_of(loop)) {
      candidate.region = make_parallel_for(*scoping, loop);
      // Each thread's copy of an array would hide that array's accesses from the test.
      drop_array_reductions(program_, candidate.region.body[0].directive);
    } else {
      return false;
    }
    TestedLoop& facts = candidate.facts = examine(program_, places_, candidate.region);
    if (!facts.indirect) return false;
    if (ir::has_side_effects(candidate.region.directive.thread_count))
      facts.obstacle = "its num_threads calls a function";
    if (!facts.obstacle.empty() && (*mode != "none" || region == nullptr)) {
      decline(candidate.label, facts.obstacle);
      return false;
    }
    candidates_.push_back(std::move(candidate));
    return true;
  }

  bool reaches(const Stmt& stmt, const Candidate& candidate) const {
    return any_stmt(stmt, [&](const Stmt& inner) { return inner.loop.id == candidate.id; }) ||
           callees(program_, stmt).contains(candidate.function);
  }

  /// Of the arrays among the inputs. Scalars are compared instead.
  bool writes_inputs(const Stmt& stmt, const Candidate& candidate) const {
    return ir::any_expr(stmt, [&](const Expr& expr) {
      if (expr.kind == Expr::Kind::Assign && !candidate.facts.is_shared(*expr.operands[0]))
        return false;
      const std::optional<Place> place = places_.written_by(expr);
      return place && place->is_memory() && overlaps(*place, candidate.facts.inputs);
    });
  }

  /// Tells the site of each write to its inputs: once for a whole loop, unless it is in that loop.
  void announce_writes(Stmt& stmt, const Candidate& candidate) {
    const bool declares =
        stmt.kind == Stmt::Kind::Declare && program_.variables[stmt.variable].type->is_array() &&
        stmt.expr && !candidate.facts.privates.contains(stmt.variable) &&
        overlaps({Place::Sort::Anything, places_.family_of(stmt.variable)}, candidate.facts.inputs);
    Stmt head = stmt.kind == Stmt::Kind::Block ? Stmt{} : stmt;
    const bool repeats = stmt.kind == Stmt::Kind::Loop || stmt.kind == Stmt::Kind::Directive;
    const bool descends = !candidate.is(stmt) && (!repeats || reaches(stmt, candidate));
    if (descends) head.body.resize(stmt.kind == Stmt::Kind::Loop ? 1 : 0);
    const bool writes = declares || writes_inputs(head, candidate);
    Stmt* announced = &stmt;
    if (descends) {
      for (std::size_t at = head.body.size(); at < stmt.body.size(); ++at)
        announce_writes(stmt.body[at], candidate);
      if (stmt.kind == Stmt::Kind::Loop) announced = &stmt.body[1];
    }
    if (!writes) return;
    const bool after = stmt.kind == Stmt::Kind::Expression;
    std::vector<Stmt> parts{std::move(*announced)};
    parts.insert(after ? parts.end() : parts.begin(),
                 ir::make_statement(call_hook(Hook::Changed, candidate.site)));
    *announced = ir::make_block(std::move(parts));
  }

  /// A hash of the scalars among the inputs. Null if one is a float, which simulation cannot know.
  ExprPtr fingerprint(const Candidate& candidate) const {
    const ExprPtr prime = ir::make_integer(0x100000001b3, ir::size_type());
    ExprPtr hash = ir::make_integer(0, ir::size_type());
    const auto& copied = candidate.region.body[0].directive.first_privates;
    for (const Place& place : candidate.facts.inputs) {
      if (place.is_memory()) continue;
      const ir::Variable& input = program_.variables[place.id];
      const bool visible =
          input.storage == ir::Variable::Storage::Static || input.function == candidate.function;
      const bool own =
          candidate.facts.privates.contains(place.id) && std::ranges::count(copied, place.id) == 0;
      if (!visible || own) continue;
      if (input.type->is_floating()) return nullptr;
      const ExprPtr spread = ir::make_binary(Operator::Multiply, hash, prime);
      const ExprPtr value = ir::make_cast(ir::size_type(), ir::make_variable(place.id, input.type));
      hash = ir::make_binary(Operator::Add, spread, value);
    }
    return hash;
  }

  /// Saves the scalars, speculates, and on a conflict restores them and runs `serial`.
  Stmt speculation(const Candidate& candidate, const Stmt& serial) {
    ir::Builder code(program_, candidate.function);
    std::vector<Stmt> steps;
    std::vector<Stmt> again;
    for (const int id : candidate.facts.scalars) {
      const ExprPtr scalar = code.variable(id);
      const ExprPtr saved = code.variable("saved", scalar->type);
      steps.push_back(ir::make_declare(saved->id, scalar));
      again.push_back(assign(scalar, saved));
    }
    again.push_back(serial);
    steps.push_back(with_marks(code, places_, candidate.facts, candidate.region, candidate.site));
    steps.push_back(when(call_hook(Hook::Conflicts, candidate.site), std::move(again)));
    return ir::make_block(std::move(steps));
  }

  void replace(Stmt& stmt, const Candidate& candidate) {
    if (!candidate.is(stmt)) {
      for (Stmt& child : stmt.body) replace(child, candidate);
      return;
    }
    Stmt atomic = with_atomic_updates(program_, places_, candidate.facts, candidate.region);
    if (candidate.mode == "none") {
      if (!candidate.marked) stmt = std::move(atomic);
      return;
    }
    Stmt serial = stmt;
    if (candidate.marked) serial.directive.condition = ir::make_integer(0);
    stmt = speculation(candidate, serial);
    Stmt region = candidate.region;
    Circumstances circumstances = circumstances_of(
        program_, {candidate.function, &region, "", {candidate.id}}, point_.settings);
    if (candidate.mode == "always") return surround(stmt, candidate.site, circumstances);

    const ExprPtr choice = ir::Builder(program_, candidate.function).variable("version");
    const auto add_version = [&](Value value, const Stmt& version) {
      stmt = ir::make_if(comparison(choice, Operator::Equal, value), version, std::move(stmt));
    };
    add_version(Value::Serial, serial);
    add_version(Value::Atomic, atomic);
    add_version(Value::Parallel, candidate.region);
    circumstances.inputs = fingerprint(candidate);
    if (!circumstances.inputs) circumstances.inputs = call_hook(Hook::Changed, candidate.site);
    surround(stmt, candidate.site, circumstances, choice);
  }

  Point& point_;
  ir::Program& program_;
  Plan& plan_;
  Places places_;
  std::vector<dependence::LoopReport> reports_;
  std::vector<Candidate> candidates_;
};

}  // namespace

void add_dependence_tests(Point& point, Plan& plan) { Tester(point, plan).run(); }

}  // namespace loopcast::adaptive
