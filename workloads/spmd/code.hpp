// Writes the IR that a distributed program adds. Its arithmetic is in long, and folds constants.
#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/distribution/communication.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/program.hpp"

namespace loopcast::spmd {

using distribution::Call;
using distribution::Index;
using ir::Expr;
using ir::ExprPtr;
using ir::Operator;
using ir::Stmt;
using Stmts = std::vector<Stmt>;

/// An integer expression, converted to long.
struct Long {
  Long(Index value);
  Long(const ExprPtr& integer);

  ExprPtr expr;
};

Long operator+(const Long& a, const Long& b);
Long operator-(const Long& a, const Long& b);
Long operator*(const Long& a, const Long& b);
Long operator/(const Long& a, const Long& b);
Long operator%(const Long& a, const Long& b);
Long least(const Long& a, const Long& b);
Long greatest(const Long& a, const Long& b);
/// Rounds up, also where `a` is negative.
Long ceiling(const Long& a, Index b);
ExprPtr compare(const Long& a, Operator op, const Long& b);
/// Null stands for true.
ExprPtr both(const ExprPtr& a, const ExprPtr& b);
Long choose(const ExprPtr& condition, const Long& then, const Long& otherwise);

ExprPtr host_call(Call call, std::initializer_list<Long> arguments = {});
Stmt host_statement(Call call, std::initializer_list<Long> arguments = {});
bool is_call(const Expr& expr, Call call);
bool has_call(const Stmt& stmt, Call call);
Stmt assign(const ExprPtr& target, const ExprPtr& value, Operator op = Operator::None);
/// The variable, if the statement is `variable = value`.
std::optional<int> assigned_variable(const Stmt& stmt);
/// Just the statements if `condition` is null.
Stmt when(const ExprPtr& condition, Stmts then);

/// Parents first. Where `change` gives an expression, that replaces the whole subtree.
using Replacer = std::function<ExprPtr(const ExprPtr&)>;
ExprPtr replace(const ExprPtr& root, const Replacer& change);
/// Calls `use` with each expression of the statement itself, `counted` included.
void for_each_slot(Stmt& stmt, const std::function<void(ExprPtr&)>& use);

/// Adds variables and loops to the program's entry.
class Code {
 public:
  explicit Code(ir::Program& program) : program(program) {}

  ExprPtr variable(const std::string& name, const ir::TypePtr& type = ir::long_type());
  ExprPtr variable(int id) const { return ir::make_variable(id, program.variables[id].type); }
  /// A static one, of zeros.
  ExprPtr array(const std::string& name, const ir::TypePtr& element, Index extent);
  /// A new variable that holds `value`, declared in `out`; a literal stands for itself.
  Long keep(const std::string& name, const Long& value, Stmts& out);

  /// for (counter = first; counter < end; counter += step), or > for a negative step. It is
  /// labelled as `like` is, and has a new id.
  Stmt loop(const ExprPtr& counter, const Long& first, const Long& end, Stmts body,
            const Stmt& like, Index step = 1);

  /// Replaces variables throughout, in the extents of types too.
  void substitute(Stmt& root, const std::map<int, ExprPtr>& values);
  /// Gives the variables that `root` declares, and `others`, new identities there.
  std::map<int, ExprPtr> rename(Stmt& root, const std::vector<int>& others = {});
  /// With variables and loops of its own.
  Stmt copy(Stmt root);

  ir::Program& program;
};

}  // namespace loopcast::spmd
