// Turns libclang's cursors into the loop IR. Each group of methods has its own read_*.cpp file.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "workloads/c/linear.hpp"
#include "workloads/c/unit.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/fold.hpp"

namespace loopcast::c {

using ir::Expr;
using ir::ExprPtr;
using ir::Operator;
using ir::Stmt;
using ir::TypePtr;

struct Clause;
struct Nest;
struct InitializerNode;

/// `read_c` makes one for each `Unit`, which must outlive it, and calls `read` once. That reads the
/// declarations at file scope in order, then the body of each function that the main file defines
/// or calls, and last runs the passes that need the whole program. An Error inside a statement does
/// not end the reading: `defer` leaves it with the function, for the driver to throw if a run
/// reaches that. The result holds no cursor, so it outlives both.
class Reader {
 public:
  Reader(const Unit& unit, const Source& source) : unit_(unit), source_(source) {}
  Translation read();

 private:
  // read_program.cpp
  ir::Position position(CXCursor cursor);
  Location locate(CXCursor cursor) const { return unit_.locate(clang_getCursorLocation(cursor)); }
  Error error(CXCursor cursor, std::string cause, std::string remedy) const {
    return {locate(cursor), std::move(cause), std::move(remedy)};
  }
  /// Marks the function being read as unsupported, and lets reading go on.
  void defer(const Error& problem);
  int function_id(CXCursor definition);
  void read_function(int id);
  void read_declaration(CXCursor declaration, std::vector<Stmt>& out);
  void read_static(CXCursor declaration);
  int add_variable(CXCursor declaration, TypePtr type, ir::Variable::Storage storage);
  int add_temporary(const std::string& name, TypePtr type, CXCursor cursor);
  ExprPtr variable(int id, const ir::Position& at = {}) const {
    return ir::make_variable(program_, id, at);
  }
  /// Gives a parameter that changes, and that an extent names, a copy for the body to change.
  void keep_parameter_extents(CXCursor definition, std::vector<Stmt>& copies);

  // read_hidden.cpp
  /// The global that stands for a hidden macro or enumerator, where `cursor` is one; else null.
  ExprPtr hidden_constant(CXCursor cursor);
  bool mentions_hidden(CXCursor cursor) const;
  /// Notes that the hidden macros below `cursor` have no bearing on the program.
  void pass_over_hidden(CXCursor cursor);
  void list_declarations();

  // read_type.cpp
  /// For types without variable extents.
  TypePtr type(CXType from, CXCursor user);
  TypePtr type_of(CXCursor cursor) { return type(clang_getCursorType(cursor), cursor); }
  /// The type that a declaration or a cast spells out, whose extents are among its children.
  TypePtr written_type(CXCursor cursor, CXType from);
  TypePtr variable_length_type(CXType from, std::vector<CXCursor>& extents, CXCursor user);
  int record_id(CXType from, CXCursor user);
  static bool has_variable_extent(CXType from);
  static bool has_variable_rows(const ir::Type& type);
  /// Whether it is, or is made from, a typedef whose extents are not constant.
  bool names_variable_typedef(CXType from) const;
  /// The value that an extent has where it is declared, whatever happens later.
  ExprPtr fixed_extent(CXCursor written, CXCursor user);

  // read_expr.cpp
  ExprPtr expression(CXCursor cursor);
  ExprPtr unplaced_expression(CXCursor cursor);
  /// Null unless clang can evaluate it.
  ExprPtr constant(CXCursor cursor);
  ExprPtr reference(CXCursor cursor);
  ExprPtr implicit_cast(CXCursor cursor);
  ExprPtr member(const ExprPtr& base, const std::string& name) const;
  ExprPtr statement_expression(CXCursor cursor);
  static bool is_skipped(const ExprPtr& expr) { return is_builtin(*expr, ir::Builtin::Skipped); }

  // read_operator.cpp
  ExprPtr unary(CXCursor cursor);
  ExprPtr binary(CXCursor cursor);
  ExprPtr assignment(CXCursor cursor, const ExprPtr& target, ExprPtr value, Operator op);
  ExprPtr conditional(CXCursor cursor);
  static ExprPtr dereference(const ExprPtr& pointer);

  // read_initializer.cpp
  /// Null if the declaration gives none.
  ExprPtr first_value(CXCursor declaration, const TypePtr& declared);
  ExprPtr initializer(CXCursor cursor, const TypePtr& target);
  void fill(InitializerNode& node, CXCursor list);
  InitializerNode& part(InitializerNode& node, std::int64_t index, CXCursor cursor);
  ExprPtr string_variable(CXCursor literal);
  ExprPtr compound_literal(CXCursor cursor);

  // read_call.cpp
  ExprPtr call(CXCursor cursor);
  ExprPtr own_call(CXCursor definition, std::vector<ExprPtr> arguments, CXCursor cursor);
  ExprPtr skipped_call(CXCursor cursor, const std::string& name);
  ExprPtr scan_call(CXCursor cursor, const std::string& name);
  bool is_skipped_call(CXCursor cursor) const;

  // read_stmt.cpp
  Stmt statement(CXCursor cursor);
  /// The only step itself, or else a Block of them all.
  Stmt as_statement(std::vector<Stmt> steps, CXCursor cursor);
  void append(CXCursor cursor, std::vector<Stmt>& out);
  void append_all(std::span<const CXCursor> cursors, std::vector<Stmt>& out);
  void append_unguarded(CXCursor cursor, std::vector<Stmt>& out);
  Stmt branch(CXCursor cursor);
  Stmt loop(CXCursor cursor);
  std::array<bool, 3> for_slots(CXCursor cursor);

  // read_switch.cpp
  Stmt switch_statement(CXCursor cursor);

  // read_openmp.cpp
  /// The text of the directive that a marker stands for.
  static std::optional<std::string> directive_text(CXCursor cursor);
  Stmt directive(CXCursor cursor, const std::string& text);
  Nest read_nest(CXCursor cursor, const std::vector<Clause>& clauses);
  /// Throws if the statement under the innermost construct does not suit it.
  void complete(Stmt& construct, CXCursor cursor);
  void copy_unlisted(Nest& nest, const Stmt& body, int outer_variables);
  Stmt with_copy_in(Stmt region, const std::vector<int>& variables, CXCursor cursor);
  void read_declarative(CXCursor assertion);

  // read_clauses.cpp
  void read_clause(const Clause& clause, CXCursor cursor, Nest& nest);
  void read_schedule(const Clause& clause, CXCursor cursor, ir::Directive& into);
  void read_condition(const Clause& clause, CXCursor cursor, Nest& nest);
  void read_dependences(const Clause& clause, CXCursor cursor, ir::Directive& into);
  /// Returns whether it is a clause of a construct that only the analysis sees.
  bool read_rare_clause(const Clause& clause, CXCursor cursor, Nest& nest);
  void read_reduction(const std::string& text, CXCursor cursor, ir::Directive& into);
  void read_linear(const std::string& text, CXCursor cursor, std::vector<Linear>& into);
  ExprPtr clause_expression(const std::string& text, CXCursor cursor);
  int clause_variable(const std::string& name, CXCursor cursor);
  std::vector<int> clause_variables(const std::string& text, CXCursor cursor);
  int variable_in_scope(const std::string& name) const;

  const Unit& unit_;
  const Source& source_;
  Translation result_ = unit_.found();
  ir::Program& program_ = result_.program;
  std::vector<CXCursor> definitions_;  ///< By function id.
  CursorMap<int> functions_, variables_, records_;
  CursorMap<TypePtr> variable_length_typedefs_;
  CursorMap<Error> unreadable_;        ///< Declarations that fail only where they are used.
  CursorMap<ExprPtr> known_values_;    ///< Constants, argc and argv.
  std::vector<int> scope_;             ///< The variables in scope, innermost last.
  std::vector<Stmt> hoisted_;          ///< What the statement being read needs before it.
  std::map<std::string, int> hidden_;  ///< The variables that stand for hidden constants.
  /// The uses of hidden macros whose values stay out of the IR, by `token_of`.
  std::set<unsigned> followed_;
  int initializing_ = -1;                        ///< The static whose first value is being read.
  std::vector<ir::Directive::Kind> constructs_;  ///< Those around the statement being read.
  std::vector<Linear> linears_;
  int function_ = -1;
  int depth_ = 0;
  int conditional_depth_ = 0;  ///< Above 0 where an expression may run never or many times.
};

}  // namespace loopcast::c
