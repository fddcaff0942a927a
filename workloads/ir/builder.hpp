// Writes the IR that a pass adds to a program. Its arithmetic is in long, and folds constants.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "workloads/ir/build.hpp"
#include "workloads/ir/program.hpp"

namespace loopcast::ir {

/// An integer expression, converted to long.
struct Long {
  Long(std::int64_t value) : expr(make_integer(value, long_type())) {}
  Long(const ExprPtr& integer) : expr(make_cast(long_type(), integer)) {}

  ExprPtr expr;
};

Long operator+(const Long& a, const Long& b);
Long operator-(const Long& a, const Long& b);
Long operator*(const Long& a, const Long& b);
Long operator/(const Long& a, const Long& b);
Long operator%(const Long& a, const Long& b);
Long least(const Long& a, const Long& b);
Long greatest(const Long& a, const Long& b);
ExprPtr comparison(const Long& a, Operator op, const Long& b);
/// Null stands for true.
ExprPtr both(const ExprPtr& a, const ExprPtr& b);
Long choose(const ExprPtr& condition, const Long& then, const Long& otherwise);

/// See `Builtin::Host`.
ExprPtr make_host_call(int id, std::string name, const std::vector<Long>& arguments);
/// The value is converted to the target's type.
Stmt assign(const ExprPtr& target, const ExprPtr& value, Operator op = Operator::None);
/// Just the statements if `condition` is null.
Stmt when(const ExprPtr& condition, std::vector<Stmt> then);
/// Points `pointer` at so many new elements from malloc.
Stmt allocate(const ExprPtr& pointer, const Long& elements);
Stmt release(const ExprPtr& pointer);

/// Adds variables and loops to one function. They go into the program's tables at once, which moves
/// `program.variables`; the statements that declare and use them are for the caller to place.
class Builder {
 public:
  Builder(Program& program, int function) : program(program), function_(function) {}

  /// A new local.
  ExprPtr variable(const std::string& name, const TypePtr& type = long_type());
  ExprPtr variable(int id) const { return make_variable(id, program.variables[id].type); }
  /// A new variable that holds `value`, declared in `out`; a literal stands for itself.
  Long keep(const std::string& name, const Long& value, std::vector<Stmt>& out);

  /// for (counter = first; counter < end; counter += step), or > for a negative step. It is
  /// labelled as `like` is, and has a new id.
  Stmt loop(const ExprPtr& counter, const Long& first, const Long& end, std::vector<Stmt> body,
            const Stmt& like, std::int64_t step = 1);
  /// Gives `loop` this header. A first slot that declared the counter still does.
  void set_header(Stmt& loop, const CountedLoop& header) const;

  Program& program;

 private:
  int function_;
};

}  // namespace loopcast::ir
