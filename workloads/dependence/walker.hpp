// Builds a Model by executing a function once on symbolic values, each loop's body standing for all
// its iterations. The walk_*.cpp files share the work.
#pragma once

#include <functional>
#include <memory>
#include <set>

#include "workloads/dependence/model.hpp"
#include "workloads/dependence/survey.hpp"

namespace loopcast::dependence {

/// Which values the analysis may use.
struct Knowledge {
  std::map<std::string, std::int64_t> values;  ///< Of the entry's arguments, at every call.
  std::set<std::string> unknown;               ///< Variables whose values are hidden.
  /// Other files may set its globals, and may pass overlapping arrays in spite of their extents.
  bool any_caller = false;
};

std::unique_ptr<Model> build_model(const Survey& survey, const Knowledge& knowledge, int function);

/// `build_model` makes one for each walk, with an empty model, and calls `run` once. It goes
/// through the function in program order, and keeps the value of each integer and pointer in
/// `current_`. It enters every call. At a loop it forgets what the body may change, walks the body
/// once, and then works out the values that the loop leaves. Nothing of it is kept but the model,
/// and `loop_effects` for the next walk.
class Walker {
 public:
  /// What a loop does to a field that was known before it. That shows only once its body has been
  /// walked, so the walk is repeated until it finds nothing new.
  enum class LoopEffect { Invariant, Repointed, Clobbered };
  using LoopEffects = std::map<std::pair<const ir::Stmt*, FieldId>, LoopEffect>;

  /// Without `follows_cells`, no value is followed through memory, and one walk is enough.
  Walker(const Survey& survey, const Knowledge& knowledge, Model& model, LoopEffects& loop_effects,
         bool follows_cells);
  void run(int function);

 private:
  struct Environment {
    Poly alive = 1;  ///< The condition under which this point is reached.
    std::map<int, Value> values;
  };
  /// Where control goes from the middle of the innermost loop or call.
  struct Jumps {
    std::vector<Environment> breaks, continues, returns;
  };
  /// The key in `Environment::values` of what an expression has yielded.
  static constexpr int result_slot = -1;
  /// An integer or a pointer at a known place in memory. Its key in `Environment::values`, its
  /// slot, is below `result_slot`.
  struct Cell {
    int region = -1;
    std::int64_t offset = 0;
    ir::TypePtr type;
    FieldId field;
    std::string name;
  };

  // walk_statements.cpp
  void execute(const ir::Stmt& stmt);
  void declare(int id, const std::optional<Value>& value, const ir::Position& position);
  void end_life(int variable);
  void initialize(const ir::Expr& list, const Address& whole, const std::optional<Address>& place);
  void branch(const Poly& chosen, const std::function<void()>& then,
              const std::function<void()>& otherwise);
  void summarize_writes(int begin, int middle, const Poly& chosen);
  Environment merge(Environment a, Environment b, const Poly& first_chosen);
  void join(std::vector<Environment> others);

  // walk_directives.cpp
  void directive(const ir::Stmt& stmt);
  void forget_shared_values(const ir::Stmt& stmt);
  std::uint64_t lock_of(const ir::Directive& directive);
  bool is_shared_here(int variable) const;
  /// Gives a task its own copies, and returns the regions that they hide.
  std::map<int, int> copy_for_task(const ir::Stmt& task);
  void obscure(const std::string& why);

  // walk_calls.cpp
  Value call(const ir::Expr& expr);
  Value enter(int id, std::vector<Value> arguments);
  void unseen_code(const std::string& reason);
  Value from_unseen_code(const ir::Type& type, const std::string& name);
  void hand_over(const ir::Expr& call, const std::vector<Value>& arguments);
  void hinder(const std::string& reason, bool certain = true);

  // walk_loops.cpp
  void loop(const ir::Stmt& stmt);
  void count(const ir::Stmt& stmt, int id);
  LoopEffect effect_of(const ir::Stmt& loop, const Cell& target) const;
  std::map<int, Poly> forget_changes(const ir::Stmt& stmt, int id);
  void finish_values(int id, const Environment& entry, const std::map<int, Poly>& moving,
                     const std::vector<Environment>& exits);

  // walk_expressions.cpp
  Value evaluate(const ir::Expr& expr);
  Value arithmetic(ir::Operator op, const Value& a, const Value& b, const ir::Expr& expr);
  Address moved(const Address& address, ir::Operator op, const Poly& elements,
                const ir::Type& pointer);
  Poly condition(const ir::Expr& expr);
  Poly unknown_condition() {
    return symbols_.at_least(symbols_.fresh(Symbol::Kind::Unknown, "", loop_), 0);
  }
  Value cast(const ir::Expr& expr);
  Value binary(const ir::Expr& expr);
  Value assign(const ir::Expr& expr);
  Value builtin(const ir::Expr& expr);
  Value choose(const ir::Expr& conditional);

  // walk_memory.cpp
  Access locate(const ir::Expr& expr);
  Address address_of(int variable);
  Address advance(Address address, const Poly& elements, const ir::Type& element);
  Poly size_of(const ir::Type& type);
  Poly extent_of(const ir::Type& array);
  Value load(Access access);
  void store(Access access, const Value& value);
  void record_store(Access access, const Value& value);
  void record(Access access);
  int next_access() const { return static_cast<int>(model_.accesses.size()); }
  void touch_range(const ir::Expr& pointer, const Address& start, const std::optional<Poly>& bytes,
                   bool write);
  void touch_printed(const ir::Expr& call, int variable);
  Value& value_of(int variable);
  void set_value(int variable, Value value);
  Value unknown(const ir::Type& type, const std::string& name);
  Address new_region(Region region);

  // walk_cells.cpp
  const Cell& cell(int slot) const { return cells_[result_slot - 1 - slot]; }
  std::vector<int> live_cells() const;
  std::optional<Value> recall(Access& load);
  void remember(const Access& write, const Value& value);
  bool may_hit(const Access& write, const Cell& target) const;
  void note_change(int slot, LoopEffect effect);
  void lose_cells(const std::function<bool(const Cell&)>& chosen);
  void lose_cells_of(int variable);
  std::string name_of(int key) const {
    return key >= 0 ? program_.variables[key].name : key < result_slot ? cell(key).name : "";
  }

  const Survey& survey_;
  const ir::Program& program_ = survey_.program;
  const Knowledge& knowledge_;
  Model& model_;
  Symbols& symbols_ = model_.symbols;
  LoopEffects& loop_effects_;
  const bool follows_cells_;
  std::vector<Cell> cells_;
  std::map<std::tuple<int, std::int64_t, FieldId>, int> cell_slots_;
  ir::Position call_position_;  ///< Of the last call in the user's own text.
  Environment current_;
  Jumps jumps_;
  std::map<int, int> regions_;  ///< By variable.
  std::map<std::pair<int, std::vector<Poly>>, int> loaded_regions_;
  std::map<Poly, int> families_;  ///< Of Choices, by the condition that chooses.
  int loop_ = -1;
  int frame_ = -1;
  int team_ = -1;
  int teams_ = 0;
  std::uint64_t locks_ = 0;
  std::map<std::pair<bool, std::string>, std::uint64_t> lock_bits_;
  int construct_ = -1;
  std::map<int, int> copiers_;  ///< By region: see `Access::copied_by`.
  bool recording_ = true;
  std::vector<const ir::Directive*> team_directives_;
  int shared_levels_ = 0;  ///< How many of the next loops the last `for` directive shares out.
  const ir::Directive* simd_ = nullptr;  ///< It is for the next loop.
};

}  // namespace loopcast::dependence
