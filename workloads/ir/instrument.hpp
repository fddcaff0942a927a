// Rewrites expressions so that a host call hears of some of their reads and writes.
#pragma once

#include <vector>

#include "workloads/ir/builder.hpp"

namespace loopcast::ir {

/// A pass derives from it to say which references are reported, and how. It passes each expression
/// of some code through `instrumented`, and then that code through `with_temporaries`.
class Instrumenter {
 public:
  explicit Instrumenter(const Builder& code) : code_(code) {}
  virtual ~Instrumenter() = default;

 protected:
  struct Reported {
    ExprPtr report;  ///< It runs first. It is null if evaluating `place` makes the report.
    ExprPtr place;   ///< The lvalue that stands for the reference.
  };

  virtual bool is_watched(const Expr& reference, bool is_assigned) const = 0;
  /// `assignment` is null for a read. `pointer` is a new variable, and `taking` sets it to the
  /// reference's address; both are null if the reference is a variable.
  virtual Reported report(const ExprPtr& reference, const Expr* assignment, const ExprPtr& pointer,
                          const ExprPtr& taking) = 0;

  ExprPtr instrumented(const ExprPtr& expr);
  Stmt with_temporaries(Stmt code);

  Builder code_;

 private:
  /// For an expression that is not itself reported.
  ExprPtr with_instrumented_operands(const ExprPtr& expr);
  Reported reported(const ExprPtr& reference, const Expr* assignment);
  ExprPtr temporary(const TypePtr& type);

  std::vector<Stmt> temporaries_;
};

/// (first, second), where `first` may be null.
inline ExprPtr sequence(const ExprPtr& first, const ExprPtr& second) {
  return first ? make_binary(Operator::Comma, first, second) : second;
}

}  // namespace loopcast::ir
