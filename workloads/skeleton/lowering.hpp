// Turns the IR into a skeleton's nodes. The lower_*.cpp files each hold one part of this class.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "workloads/ir/effects.hpp"
#include "workloads/skeleton/builder.hpp"

namespace loopcast::skeleton {

Scalar scalar_of(const ir::Type& type);

/// `build` makes one for an empty skeleton, and calls `run` once. That declares the statics and the
/// driver's arguments, and then lowers the driver, going into each call as it meets it. So a
/// variable's `Place` holds only for the call or the construct that is being lowered. It throws at
/// what it cannot lower, and the skeleton is then of no use.
class Lowering {
 public:
  Lowering(const ir::Program& program, const Options& options, Skeleton& skeleton);
  void run();

 private:
  /// One register for a scalar, or one for each scalar inside a struct.
  using Value = std::vector<Register>;

  /// Where an object is: in registers, or else at an address.
  struct Place {
    Value registers;
    Register address = no_register;
    bool anonymous = false;  ///< See `Storage`.
  };

  struct Leaf {
    ir::TypePtr type;
    std::int64_t offset = 0;
    int field = -1;  ///< The key of the innermost member that holds it.
  };

  /// Where a break, continue or return leads, and how many scopes stay open there.
  struct Target {
    int label = -1;
    std::size_t open_scopes = 0;
  };

  struct Frame {
    Target exit;
    Value result;
    const ir::Stmt* last = nullptr;  ///< A return here needs no jump.
  };

  using Bindings = std::map<int, Place>;  ///< By variable.
  /// Of an array, in its innermost elements.
  struct Section {
    ir::TypePtr element;
    Register first = no_register, count = no_register;
  };

  // lower_variables.cpp
  void find_uses();
  bool holds_array(const ir::Type& type) const;
  bool lives_in_memory(int variable) const;
  std::vector<Leaf> leaves(const ir::TypePtr& type) const;
  Register size_of(const ir::TypePtr& type);
  int add_storage(int variable, Storage::Origin origin);
  Place create(int variable, Storage::Origin origin = Storage::Origin::Local);
  void bind(int variable, const Value& value);
  void initialize(const Place& place, const ir::TypePtr& type, const ir::ExprPtr& initializer);
  void declare(int variable, const ir::ExprPtr& initializer, Storage::Origin origin);
  Place member(const Place& whole, int record, int field);
  Register leaf_address(Register base, const Leaf& leaf);
  /// New registers for an object of this type.
  Place in_registers(const ir::TypePtr& type);
  Value read(const Place& place, const ir::TypePtr& type, const Reference& how = {});
  void write(const Place& place, const Value& value, const ir::TypePtr& type,
             const Reference& how = {});

  // lower_expressions.cpp
  Place place(const ir::Expr& expr, bool is_accessed = true);
  Value value(const ir::Expr& expr);
  /// `variable` is to take it, and may be -1.
  Value value_for(int variable, const ir::Expr& expr);
  Register scalar(const ir::ExprPtr& expr);
  Register hidden(const ir::ExprPtr& expr);
  Register truth(const ir::ExprPtr& expr);
  Register cast(Register source, const ir::Type& from, const ir::Type& to);
  Register advance(Register pointer, const ir::TypePtr& element, Register count,
                   bool backwards = false);
  Place element_at(Register pointer, const ir::TypePtr& element, Register index) {
    return {.address = advance(pointer, element, index)};
  }
  Register apply(ir::Operator op, const ir::TypePtr& type, Register a, Register b);
  Value unary(const ir::Expr& expr);
  Value binary(const ir::Expr& expr);
  Value assignment(const ir::Expr& expr);
  Value conditional(const ir::Expr& expr);

  // lower_calls.cpp
  Value call(int function, const std::vector<ir::ExprPtr>& arguments);
  Value builtin(const ir::Expr& expr);
  Register mathematical(const ir::Expr& expr);
  Register allocate(const ir::Expr& expr);
  Register fill_or_copy(const ir::Expr& expr);
  void for_each_element(Register count, bool library, const std::function<void(Register)>& body);

  // lower_statements.cpp
  void statement(const ir::Stmt& stmt);
  void leave_for(const Target& target);
  void give_back(const ir::Stmt& stmt);
  void scoped(const std::vector<int>& scopes, int index, const std::function<void()>& body);
  void loop(const ir::Stmt& stmt, bool simd);
  bool is_counted(const ir::Stmt& stmt);
  void counted_loop(const ir::Stmt& stmt, bool simd);
  void general_loop(const ir::Stmt& stmt);
  void loop_body(const ir::Stmt& body);

  // lower_faults.cpp
  bool may_end_early(const ir::Stmt& loop) const;
  /// Values that the counter is sure to take; none unless the loop is sure to run.
  std::optional<Range> sure_values(const ir::Stmt& loop, Register first, Register limit,
                                   Register step) const;
  /// Throws if `expr` is a division, and its second operand is sure to be zero at some time.
  void check_divisor(const ir::Expr& expr, Register operand) const;
  /// Notes the first subscript that leaves its row, which programs do on purpose too.
  void check_row(const ir::Expr& access, Register subscript);
  /// Has the run refuse a loop such as for (i = 0; i < n; i--) at once, not when its counter
  /// overflows.
  void check_direction(const ir::Stmt& loop);

  // lower_openmp.cpp
  void directive(const ir::Stmt& stmt);
  void parallel(const ir::Stmt& stmt);
  /// Whether a region inside this one could get threads that this one has not.
  bool may_pass_on_threads(const ir::Stmt& region) const;
  void fork(const ir::Stmt& stmt, Register threads, Register wanted);
  /// Runs a construct that no team shares, with the copies that its clauses ask for.
  void alone(const ir::Stmt& stmt, const std::function<void()>& body);
  void copy_out(const ir::Directive& directive, const Bindings& saved);
  void worksharing(const ir::Stmt& stmt, bool ends_region);
  void deal_out(const ir::Stmt& stmt, Register ran_last);
  void single(const ir::Stmt& stmt);
  void atomic(const ir::Stmt& stmt);
  void locked(const LockInfo& lock, const std::function<void()>& body);

  // lower_clauses.cpp
  Bindings privatize(const ir::Directive& directive, const std::vector<int>& counters);
  void privatize_thread_privates(Bindings& saved);
  void start_reduction(const ir::Reduction& reduction);
  /// `in_team`, the threads queue for it.
  void combine(const ir::Directive& directive, const Bindings& saved, int loop_id, bool in_team);
  void copy(const Place& to, const Place& from, const ir::TypePtr& type);
  void restore(const Bindings& saved);
  Section reduced_elements(const ir::Reduction& reduction);

  [[noreturn]] void fail(const std::string& cause, const std::string& remedy) const;

  const ir::Program& program_;
  const Options& options_;
  Skeleton& skeleton_;
  Builder out_;

  ir::Effects uses_;           ///< Of all that the driver reaches. Clauses count as assignments.
  std::vector<Place> places_;  ///< By variable, in the call being inlined.
  std::map<int, int> thread_private_storage_;
  Register has_thread_privates_ = no_register;  ///< Whether this thread has initialized them.
  Bindings static_places_;  ///< A called function sees these, and no private copies.
  bool allows_nesting_ = false;
  std::vector<Target> breaks_, continues_;
  std::vector<Frame> frames_;
  std::vector<int> open_scopes_;
  std::string assigned_name_;  ///< What the value being computed will be called.
  int assigned_number_ = -1;   ///< The variable that it goes to as a whole, if any.
  bool has_left_row_ = false;
  bool timed_ = false;
  bool in_team_ = false;  ///< In a parallel region, and not in one nested in it.
  bool in_region_ = false;
  int regions_ = 0;             ///< Those around, with or without a team.
  Register first_private_ = 0;  ///< Registers from this one on were made inside the region.
};

}  // namespace loopcast::skeleton
