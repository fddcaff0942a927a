// Types and expressions as C that compiles to what the user's own text would.
#pragma once

#include <string>
#include <vector>

#include "validation/native/facts.hpp"
#include "validation/native/objects.hpp"

namespace loopcast::native {

/// Every name gets its id as a suffix, so that no two clash, nor one with the library's.
class ExpressionWriter {
 public:
  ExpressionWriter(const ir::Program& program, const Facts& facts, std::vector<DataObject>& objects)
      : program_(program), facts_(facts), objects_(objects) {}

  const ir::Program& program() const { return program_; }
  const Facts& facts() const { return facts_; }
  /// Says whose body is being written.
  void enter(int function) { function_ = function; }

  std::string variable_name(int id) const;
  std::string function_name(int id) const;
  std::string record_name(int id) const;
  std::string field_name(int record, int field) const;
  /// The declaration of `name`; with an empty name, the type as a cast has it.
  std::string declare(const ir::Type& type, const std::string& name = "");

  /// Safe as an operand.
  std::string text(const ir::ExprPtr& expr);
  /// Without outer parentheses, as OpenMP needs in some places.
  std::string bare(const ir::ExprPtr& expr);
  /// What follows the `=` of a declaration.
  std::string initializer(const ir::ExprPtr& expr);
  /// The `initializer` of `variable`, after which the blocks that it allocates are called.
  std::string initializer_of(int variable, const ir::ExprPtr& expr);

  /// The variable's index among the harness's objects, given on first use.
  int object_of(int variable);

 private:
  std::string literal(const ir::Expr& expr);
  std::string assignment(const ir::Expr& expr);
  std::string cast(const ir::Expr& expr);
  std::string call(const ir::Expr& expr);
  std::string builtin(const ir::Expr& expr);
  std::string skipped(const ir::Expr& expr);
  std::string allocation(const ir::Expr& expr, int object);
  std::string list(const std::vector<ir::ExprPtr>& operands);
  int add_allocated(const ir::Expr& pointer);
  bool is_in_scope(const ir::Type& type) const;

  const ir::Program& program_;
  const Facts& facts_;
  std::vector<DataObject>& objects_;
  std::vector<int> object_by_variable_;
  int function_ = -1;
  std::string assigned_name_;  ///< Of what the current expression is stored in.
};

}  // namespace loopcast::native
