// Examines a loop; marking.cpp writes its versions.
#include "workloads/adaptive/tested_loop.hpp"

#include <algorithm>
#include <map>

#include "workloads/adaptive/calls.hpp"
#include "workloads/adaptive/regions.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/directives.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/nest.hpp"
#include "workloads/ir/print.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::adaptive {
namespace {

/// Calls `visit` with each reference that is read or written, and not merely addressed.
void for_each_reference(const Stmt& stmt, const ir::ExprVisitor& visit) {
  std::set<const Expr*> addressed;
  ir::for_each_expr(stmt, [&](const Expr& expr) {
    if (is_reference(expr) && addressed.erase(&expr) == 0) visit(expr);
    if (expr.kind == Expr::Kind::Member || expr.kind == Expr::Kind::AddressOf)
      addressed.insert(expr.operands[0].get());
  });
}

class Examiner {
 public:
  Examiner(const ir::Program& program, const Places& places, Stmt region)
      : program_(program),
        places_(places),
        region_(std::move(region)),
        shared_(*shared_loop_of(region_)),
        loop_(ir::sole_statement(shared_.body[0])) {}

  TestedLoop run() {
    find_privates();
    find_writes();
    find_flows();
    std::map<Place, std::set<int>> direct_roots;
    PlaceSet addresses;
    for_each_reference(loop_, [&](const Expr& reference) {
      const PlaceSet sources = sources_of(address_inputs(reference));
      addresses.insert(sources.begin(), sources.end());
      const Place place = places_.of(reference);
      if (!result_.is_shared(reference) || !overlaps(place, result_.written)) return;
      result_.inputs.insert(sources.begin(), sources.end());
      const int root = direct_root(reference);
      direct_roots[place].insert(root);
      const bool is_looked_up =
          std::ranges::count(sources, Place::Sort::Integers, &Place::sort) > 0;
      if (root < 0 && !is_reduced(reference) && is_looked_up) {
        result_.indirect = true;
        if (sources.contains({Place::Sort::Scalar, loop_.loop.counted->counter}))
          result_.sweeps = true;
      }
      check_type(reference);
    });
    if (!result_.indirect) return {};
    for (const auto& [place, roots] : direct_roots) {
      if (roots.size() == 1 && !roots.contains(-1)) result_.direct.insert(place);
    }
    addresses.merge(sources_of(bounds_));
    for (const Place& place : addresses) {
      if (overlaps(place, result_.written))
        refuse("its subscripts or bounds depend on what it writes");
    }
    result_.inputs.merge(sources_of(guards_));
    result_.inputs.merge(sources_of(bounds_));
    if (shared_.directive.collapse > 1) refuse("it is collapsed");
    check_calls(loop_, false);
    check_private_arrays();
    return std::move(result_);
  }

 private:
  void refuse(const std::string& why) {
    if (result_.obstacle.empty()) result_.obstacle = why;
  }

  void find_privates() {
    ir::for_each_stmt(region_, [&](const Stmt& stmt) {
      const bool is_local =
          stmt.kind == Stmt::Kind::Declare &&
          program_.variables[stmt.variable].storage == ir::Variable::Storage::Local;
      if (is_local) result_.privates.insert(stmt.variable);
      for (const auto* ids : {&stmt.directive.privates, &stmt.directive.first_privates})
        result_.privates.insert(ids->begin(), ids->end());
      for (const int variable : stmt.directive.last_privates) {
        const ir::Type& type = *program_.variables[variable].type;
        if (type.is_array() || type.is_record()) refuse("an array or a struct is lastprivate");
        result_.privates.insert(variable);
        result_.scalars.insert(variable);
      }
    });
    result_.privates.insert(loop_.loop.counted->counter);
  }

  void find_writes() {
    ir::for_each_expr(loop_, [&](const Expr& expr) {
      if (expr.kind != Expr::Kind::Assign || !result_.is_shared(*expr.operands[0])) return;
      const Expr& target = *expr.operands[0];
      if (target.kind == Expr::Kind::Variable) {
        if (program_.variables[target.id].thread_private)
          refuse("it changes a threadprivate variable");
        result_.scalars.insert(target.id);
      } else {
        result_.written.insert(places_.of(target));
      }
    });
  }

  void find_flows() {
    ir::for_each_stmt(loop_, [&](const Stmt& stmt) {
      if (stmt.kind == Stmt::Kind::If) guards_.merge(places_.read_by(stmt.expr));
      bounds_.merge(places_.read_by(stmt.loop.condition));
      if (stmt.kind != Stmt::Kind::Declare) return;
      const ExprPtr variable =
          ir::make_variable(stmt.variable, program_.variables[stmt.variable].type);
      flows_[places_.of(*variable)].merge(places_.read_by(stmt.expr));
    });
    ir::for_each_expr(loop_, [&](const Expr& expr) {
      if (expr.kind == Expr::Kind::Assign)
        flows_[places_.of(*expr.operands[0])].merge(places_.read_by(expr.operands[1]));
      if (short_circuits(expr)) guards_.merge(places_.read_by(expr.operands[0]));
    });
  }

  /// `places`, and all that the loop computes them from.
  PlaceSet sources_of(PlaceSet places) const {
    for (std::size_t known = 0; std::exchange(known, places.size()) < places.size();) {
      for (const auto& [target, sources] : flows_) {
        if (overlaps(target, places)) places.insert(sources.begin(), sources.end());
      }
    }
    return places;
  }

  PlaceSet address_inputs(const Expr& lvalue) const {
    if (lvalue.kind == Expr::Kind::Member) return address_inputs(*lvalue.operands[0]);
    PlaceSet read;
    for (const ExprPtr& operand : lvalue.operands) read.merge(places_.read_by(operand));
    return read;
  }

  /// `a` for `a[counter]`, `a[counter][j]` or `a[counter].x`, where `a` stays put; otherwise -1.
  int direct_root(const Expr& lvalue) const {
    if (lvalue.kind == Expr::Kind::Member) return direct_root(*lvalue.operands[0]);
    if (lvalue.kind != Expr::Kind::Index) return -1;
    const bool decays = lvalue.operands[0]->kind == Expr::Kind::Cast &&
                        lvalue.operands[0]->operands[0]->type->is_array();
    const ExprPtr& base = decays ? lvalue.operands[0]->operands[0] : lvalue.operands[0];
    if (base->kind != Expr::Kind::Variable) return decays ? direct_root(*base) : -1;
    const Expr& subscript = *ir::without_casts(lvalue.operands[1]);
    const bool counts =
        subscript.kind == Expr::Kind::Variable && subscript.id == loop_.loop.counted->counter;
    return counts && is_known_before(program_, base, region_) ? base->id : -1;
  }

  /// A `reduction` clause gives each thread its own copy.
  bool is_reduced(const Expr& reference) const {
    const int root = reference.operands.empty() ? -1 : ir::root_variable(reference.operands[0]);
    return reduces(shared_.directive, root);
  }

  void check_type(const Expr& reference) {
    const ir::Type& type = *reference.type;
    if (type.is_record() || type.kind == ir::Type::Kind::Complex || type.bytes > 8) {
      refuse(ir::to_text(program_, reference) + " is not an integer, a float or a double");
    } else if (places_.of(reference).id < 0) {
      refuse("it is not clear which array holds " + ir::to_text(program_, reference));
    }
  }

  /// Marks are made only in the loop's own text, so nothing that it calls may need any.
  void check_calls(const Stmt& body, bool called) {
    ir::for_each_expr(body, [&](const Expr& expr) {
      if (expr.kind == Expr::Kind::Call) check_function(program_.functions[expr.id]);
      if (called && expr.kind == Expr::Kind::Assign) {
        const int holder = holder_of(*expr.operands[0]);
        if (holder < 0 || program_.variables[holder].storage == ir::Variable::Storage::Static) {
          refuse("a function that it calls writes " + ir::to_text(program_, *expr.operands[0]));
        }
      }
      if (expr.kind != Expr::Kind::Builtin || expr.builtin == ir::Builtin::Math ||
          expr.builtin == ir::Builtin::Skipped)
        return;
      const bool clears_own = expr.builtin == ir::Builtin::Fill &&
                              is_private_array(ir::root_variable(expr.operands[0]));
      if (!clears_own) refuse("it calls " + expr.name);
    });
  }

  void check_function(const ir::Function& function) {
    if (!checked_.insert(&function).second) return;
    check_calls(function.body, true);
    for_each_reference(function.body, [&](const Expr& reference) {
      if (overlaps(places_.of(reference), result_.written))
        refuse(function.name + " reads what it writes");
    });
  }

  bool is_private_array(int variable) const {
    return result_.privates.contains(variable) && !program_.variables[variable].type->is_pointer();
  }

  /// A write through a pointer would be taken for shared, and committed when its array is gone.
  void check_private_arrays() {
    for (const int variable : result_.privates) {
      if (is_private_array(variable) &&
          overlaps({Place::Sort::Anything, places_.family_of(variable)}, result_.written)) {
        refuse("it may write its private '" + program_.variables[variable].name +
               "' through a pointer");
      }
    }
  }

  const ir::Program& program_;
  const Places& places_;
  Stmt region_;
  Stmt& shared_;
  const Stmt& loop_;
  TestedLoop result_;
  std::map<Place, PlaceSet> flows_;  ///< What the loop's assignments to a place read.
  PlaceSet guards_, bounds_;         ///< What its branches read, and the tests of its loops.
  std::set<const ir::Function*> checked_;
};

}  // namespace

TestedLoop examine(const ir::Program& program, const Places& places, const Stmt& region) {
  return Examiner(program, places, region).run();
}

}  // namespace loopcast::adaptive
