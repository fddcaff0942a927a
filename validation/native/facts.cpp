// Finds how each variable is used, and from that where it lives.
#include "validation/native/facts.hpp"

#include <algorithm>
#include <utility>

#include "workloads/ir/walk.hpp"

namespace loopcast::native {
namespace {

using ir::Expr;
using ir::ExprPtr;
using ir::Stmt;
using Storage = ir::Variable::Storage;

/// An array up to this size is better left to the compiler, which may keep it in registers.
constexpr std::int64_t small_bytes = 256;
constexpr std::uint64_t variable_length_bytes = 256 << 20;

bool is_decay(const Expr& expr) {
  return expr.kind == Expr::Kind::Cast && expr.operands[0]->type->is_array();
}

class Gatherer {
 public:
  Gatherer(const ir::Program& program, const std::vector<int>& instrumented)
      : program_(program), uses_(program.variables.size()) {
    facts_.variables.resize(program.variables.size());
    facts_.timed.resize(program.functions.size());
    facts_.functions = ir::reachable_functions(program, program.driver);
    facts_.scopes = choose_scopes(program, instrumented);
    visited_.resize(program.functions.size());
  }

  Facts gather() {
    enter(program_.driver, {});
    // Statics refer only to earlier ones.
    for (int id = static_cast<int>(uses_.size()) - 1; id >= 0; --id) {
      const ir::Variable& variable = program_.variables[id];
      if (facts_.variables[id].used) visit(variable.initializer, {});
    }
    for (int id = 0; id < static_cast<int>(uses_.size()); ++id) settle(id);
    return std::move(facts_);
  }

 private:
  struct Context {
    bool timed = false, in_region = false, in_loop = false;
    bool beside_timed = false;  ///< In the Timed statement itself, not in what it calls.
  };
  struct Use {
    bool declared_in_region = false, declared_in_loop = false, in_clause = false;
    bool escapes = false, read = false, assigned = false, assigned_beside_timed = false;
  };

  void enter(int function, Context context) {
    context.beside_timed = false;
    const unsigned key = 1U << (context.timed + 2 * context.in_region + 4 * context.in_loop);
    if ((visited_[function] & key) != 0) return;
    visited_[function] |= key;
    if (context.timed) facts_.timed[function] = true;
    const std::vector<int> outer_targets = std::exchange(targets_, {});
    for (const int parameter : program_.functions[function].parameters) {
      visit_extents(*program_.variables[parameter].type, context);
    }
    visit(program_.functions[function].body, context);
    targets_ = outer_targets;
  }

  void visit(const Stmt& stmt, Context context) {
    if (stmt.kind == Stmt::Kind::Timed) context = {.timed = true, .beside_timed = true};
    if (stmt.kind == Stmt::Kind::Loop) context.in_loop = true;
    if (stmt.kind == Stmt::Kind::Directive) visit_clauses(stmt, context);
    if (stmt.kind == Stmt::Kind::Declare) {
      Use& use = uses_[stmt.variable];
      use.declared_in_region = use.declared_in_region || context.in_region;
      use.declared_in_loop = use.declared_in_loop || context.in_loop;
      use.assigned = use.assigned || stmt.expr != nullptr;
      facts_.variables[stmt.variable].used = true;
      visit_extents(*program_.variables[stmt.variable].type, context);
    }
    // In `if (x > most) most = x;` the variable feeds only itself.
    const std::size_t depth = targets_.size();
    if (stmt.kind == Stmt::Kind::If) {
      ir::for_each_expr(stmt.expr, [&](const Expr& expr) {
        if (expr.kind == Expr::Kind::Variable && assigns(stmt, expr.id))
          targets_.push_back(expr.id);
      });
    }
    visit(stmt.expr, context);
    targets_.resize(depth);
    visit(stmt.loop.condition, context);
    visit(stmt.loop.advance, context);
    for (const Stmt& child : stmt.body) visit(child, context);
  }

  void visit_clauses(const Stmt& stmt, Context& context) {
    const ir::Directive& directive = stmt.directive;
    for (const auto* expr : {&directive.chunk, &directive.condition, &directive.thread_count}) {
      visit(*expr, context);
    }
    const auto name = [&](int id, bool scratch) {
      uses_[id].in_clause = true;
      VariableFacts& facts = facts_.variables[id];
      facts.used = facts.written = true;
      facts.scratch = facts.scratch || scratch;
    };
    for (const int id : directive.privates) name(id, true);
    for (const int id : directive.first_privates) name(id, true);
    for (const int id : directive.copy_privates) name(id, true);
    for (const int id : directive.last_privates) name(id, false);
    for (const ir::Reduction& reduction : directive.reductions) {
      name(reduction.variable, false);
      visit(reduction.first, context);
      visit(reduction.length, context);
    }
    if (directive.kind == ir::Directive::Kind::For) {
      int remaining = directive.collapse;
      ir::for_each_stmt(stmt, [&](const Stmt& inner) {
        if (inner.loop.counted && remaining-- > 0) name(inner.loop.counted->counter, true);
      });
    }
    if (directive.kind == ir::Directive::Kind::Parallel) {
      context.in_region = true;
      facts_.sets_threads = facts_.sets_threads || directive.thread_count != nullptr;
      facts_.has_regions = facts_.has_regions || context.timed;
    }
  }

  void visit_extents(const ir::Type& type, Context context) {
    visit(type.extent, context);
    if (type.element) visit_extents(*type.element, context);
  }

  void visit(const ExprPtr& expr, Context context) {
    if (!expr) return;
    const std::size_t depth = targets_.size();
    switch (expr->kind) {
      case Expr::Kind::Variable:
        mention(expr->id, context);
        break;
      case Expr::Kind::Assign:
        if (const int root = root_variable(*expr->operands[0]); root >= 0) {
          facts_.variables[root].written = uses_[root].assigned = true;
          if (context.beside_timed) uses_[root].assigned_beside_timed = true;
          targets_.push_back(root);
        }
        break;
      case Expr::Kind::Index:  // Subscripting an array does not let its address out.
        if (is_decay(*expr->operands[0])) {
          visit(expr->operands[0]->operands[0], context);
          visit(expr->operands[1], context);
          return;
        }
        break;
      case Expr::Kind::Call:
        enter(expr->id, context);
        break;
      case Expr::Kind::Builtin:
        if (expr->builtin == ir::Builtin::SetThreadCount) facts_.sets_threads = true;
        facts_.knows_its_threads = facts_.knows_its_threads || tells_threads(*expr, context);
        break;
      default:
        break;
    }
    if (expr->kind == Expr::Kind::AddressOf || is_decay(*expr)) {
      if (const int root = root_variable(*expr->operands[0]); root >= 0) {
        facts_.variables[root].written = uses_[root].escapes = true;
      }
    }
    for (const ExprPtr& operand : expr->operands) visit(operand, context);
    targets_.resize(depth);
  }

  static bool tells_threads(const Expr& call, Context context) {
    return call.builtin == ir::Builtin::ThreadNumber || call.builtin == ir::Builtin::ThreadCount ||
           call.builtin == ir::Builtin::MaxThreads || call.builtin == ir::Builtin::InParallel ||
           (call.builtin == ir::Builtin::Random && context.in_region);
  }

  void mention(int id, Context context) {
    VariableFacts& facts = facts_.variables[id];
    facts.used = true;
    facts.prepared = facts.prepared || !context.timed;
    if (std::find(targets_.begin(), targets_.end(), id) == targets_.end()) uses_[id].read = true;
  }

  Home home_of(int id) const {
    const ir::Variable& variable = program_.variables[id];
    const ir::Type& type = *variable.type;
    const Use& use = uses_[id];
    const bool small = type.bytes >= 0 && type.bytes <= small_bytes;
    if (variable.storage == Storage::Parameter) return Home::Stack;
    if (variable.storage == Storage::Local) {
      if (use.declared_in_region) return Home::Stack;
      const bool timed = variable.function >= 0 && facts_.timed[variable.function];
      if (!type.is_array()) {
        // The timed part may change a variable of its callers, and must find it restored.
        const bool exposed = use.escapes || use.assigned_beside_timed;
        return !timed && exposed && !type.is_pointer() ? Home::Global : Home::Stack;
      }
      if (use.in_clause) return Home::Stack;
      if (!timed) return Home::Local;
      const bool called_seldom = facts_.scopes.of_function[variable.function] >= 0;
      return called_seldom && !small && !use.declared_in_loop ? Home::Local : Home::Stack;
    }
    if (variable.thread_private) return Home::Global;
    // Without `const` in the source, the compiler could not know a global integer's value.
    if (variable.storage == Storage::Static && variable.initializer && small &&
        !facts_.variables[id].written && (type.is_floating() || type.is_array())) {
      return Home::Constant;
    }
    return type.is_array() ? Home::Placed : Home::Global;
  }

  void settle(int id) {
    const ir::Variable& variable = program_.variables[id];
    const ir::Type& type = *variable.type;
    const Use& use = uses_[id];
    VariableFacts& facts = facts_.variables[id];
    facts.home = home_of(id);
    facts.scratch = facts.scratch || variable.thread_private;
    facts.unread = variable.storage == Storage::Local && facts.home == Home::Stack &&
                   !type.is_pointer() && use.assigned && !use.read && !facts.scratch &&
                   variable.function >= 0 && facts_.timed[variable.function];
    facts.recorded = facts.unread && (type.is_integer() || type.is_floating()) &&
                     !use.declared_in_loop && !use.declared_in_region;
    if (facts.used && type.is_array() && (facts.home == Home::Stack || use.in_clause)) {
      facts_.stack_bytes += type.bytes < 0 ? variable_length_bytes : 2 * type.bytes;
    } else if (type.is_record() || (type.is_pointer() && use.in_clause)) {
      facts_.stack_bytes += type.is_record() ? 2 * type.bytes : 1 << 20;
    }
  }

  const ir::Program& program_;
  Facts facts_;
  std::vector<Use> uses_;
  std::vector<unsigned> visited_;  ///< By function: one bit for each context met.
  std::vector<int> targets_;       ///< The variables that the current expression feeds.
};

}  // namespace

Facts gather_facts(const ir::Program& program, const std::vector<int>& instrumented) {
  return Gatherer(program, instrumented).gather();
}

int root_variable(const Expr& lvalue) {
  if (lvalue.kind == Expr::Kind::Variable) return lvalue.id;
  if (lvalue.kind == Expr::Kind::Member) return root_variable(*lvalue.operands[0]);
  if (lvalue.kind == Expr::Kind::Index && is_decay(*lvalue.operands[0])) {
    return root_variable(*lvalue.operands[0]->operands[0]);
  }
  return -1;
}

bool assigns(const Stmt& stmt, int variable) {
  return ir::declared_in(stmt).contains(variable) || ir::any_expr(stmt, [&](const Expr& expr) {
           return expr.kind == Expr::Kind::Assign && root_variable(*expr.operands[0]) == variable;
         });
}

}  // namespace loopcast::native
