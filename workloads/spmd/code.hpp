// Writes the IR that a distributed program adds, and makes copies of the user's code.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "models/distribution/communication.hpp"
#include "workloads/ir/bounds.hpp"

namespace loopcast::spmd {

using distribution::Call;
using distribution::Index;
using ir::Expr;
using ir::ExprPtr;
using ir::Linear;
using ir::Long;
using ir::LoopChain;
using ir::Operator;
using ir::Stmt;
using ir::Variables;
using Stmts = std::vector<Stmt>;

ExprPtr host_call(Call call, const std::vector<Long>& arguments = {});
Stmt host_statement(Call call, const std::vector<Long>& arguments = {});
bool is_call(const Expr& expr, Call call);
bool has_call(const Stmt& stmt, Call call);

/// The builder for the program's entry.
class Code : public ir::Builder {
 public:
  explicit Code(ir::Program& program) : Builder(program, program.entry) {}

  /// A static one, of zeros.
  ExprPtr array(const std::string& name, const ir::TypePtr& element, Index extent);
  /// Applies `ir::substituted` throughout, to declarations and clauses too.
  void substitute(Stmt& root, const std::map<int, ExprPtr>& values);
  /// Gives the variables that `root` declares, and `others`, new identities there.
  std::map<int, ExprPtr> rename(Stmt& root, const std::vector<int>& others = {});
  /// With variables and loops of its own.
  Stmt copy(Stmt root);
};

}  // namespace loopcast::spmd
