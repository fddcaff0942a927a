#include "workloads/driver/driver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <utility>

#include "common/suggest.hpp"
#include "workloads/driver/checks.hpp"
#include "workloads/driver/context.hpp"
#include "workloads/driver/flow.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/effects.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/print.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/skeleton/skeleton.hpp"

namespace loopcast::driver {
namespace {

using ir::Expr;
using ir::ExprPtr;
using ir::Stmt;
using ir::TypePtr;
using Storage = ir::Variable::Storage;

/// Not 0 or 1, which a compiler or a test in the code could treat specially.
constexpr double any_float = 1.5;

/// Writes one driver into the program: `build` decides whether main must run, calls `write` once,
/// and checks what the driver reaches. After an Error the program is half changed.
class Builder {
 public:
  Builder(ir::Program& program, int setup, const ArrayData& data, Params params)
      : program_(program),
        setup_(setup),
        data_(data),
        params_(std::move(params)),
        main_(ir::find_function(program, "main")),
        arrays_(program, data, params_, steps_) {}

  std::map<std::string, std::string> build(Bodies bodies) {
    if (bodies == Bodies::Executed) find_obstacle();
    const auto problem = first_problem(program_, program_.entry);
    if (problem && bodies == Bodies::Read) throw Error(*problem);
    require_known_arrays();
    write(program_.entry != main_ && !obstacle_ && runs_within_main());
    obstacle_ ? require_extents() : check_reached_code(program_);
    return integers_;
  }

 private:
  void write(bool in_main) {
    assert(program_.entry >= 0 && program_.driver < 0);
    const int entry = program_.entry;
    const ir::Position position = program_.functions[entry].position;
    program_.driver = static_cast<int>(program_.functions.size());
    program_.functions.push_back(
        {.name = "loopcast_driver", .result = ir::void_type(), .position = position});
    if (in_main) {
      steps_.push_back(call(main_, arguments(main_)));
    } else {
      Stmt timed{
          .kind = Stmt::Kind::Timed, .position = position, .body = {call(entry, arguments(entry))}};
      const Stmt preparation = setup_ >= 0 ? call(setup_, arguments(setup_)) : Stmt{};
      supply_globals();
      if (setup_ >= 0) steps_.push_back(preparation);
      steps_.push_back(std::move(timed));
    }
    program_.functions[program_.driver].body = ir::make_block(std::move(steps_), position);
    for (ir::Variable& variable : program_.variables) {  // extern double a[];
      if (variable.storage == Storage::Static && variable.type->bytes < 0)
        variable.storage = Storage::Argument;
    }
  }

  /// One of these parameters whose content the slice of the entry alone needs, or fails without;
  /// else -1.
  int find_index_array(const std::vector<int>& candidates) const {
    ir::Program alone = program_;
    Builder trial(alone, setup_, data_, params_);
    try {
      trial.write(false);
      for (const skeleton::Storage& storage : skeleton::build(alone, {}).storage) {
        for (const int id : candidates) {
          if (storage.tracked && storage.variable == ir::root_variable(trial.values_.at(id)))
            return id;
        }
      }
      return -1;
    } catch (const Error& error) {
      const auto named = std::ranges::find_if(candidates, [&](int id) {
        return error.cause().find("'" + program_.variables[id].name + "'") != std::string::npos;
      });
      return named != candidates.end() ? *named : candidates.front();
    }
  }

  /// A call cannot be written if a parameter's type could not be read, which leaves no body either.
  void find_obstacle() {
    for (const int id : run_functions()) {
      const ir::Function& function = program_.functions[id];
      if (function.unread && function.body.body.empty() && (id == program_.entry || id == setup_))
        throw Error(*function.unread);
      if (!obstacle_) obstacle_ = function.unsupported;
    }
  }

  /// Only reading the code would show how far it reaches.
  void require_extents() const {
    for (const ir::Variable& array : program_.variables) {
      if (array.storage != Storage::Argument || array.type->bytes >= 0) continue;
      throw Error(obstacle_->where(), obstacle_->cause(),
                  fmt::format("{0}; or have it executed, which needs the extent of '{1}', as in "
                              "`arrays: {{{1}: {{extent: n}}}}` in a workload file",
                              obstacle_->remedy(), array.name));
    }
  }

  void require_known_arrays() const {
    std::vector<std::string_view> known;
    for (const ir::Variable& variable : program_.variables) {
      const bool is_argument = variable.storage == Storage::Parameter &&
                               variable.function != main_ &&
                               (variable.function == program_.entry || variable.function == setup_);
      if (variable.type->element && (is_argument || variable.function < 0))
        known.emplace_back(variable.name);
    }
    for (const auto& [name, where] : data_.names()) {
      if (std::ranges::count(known, name) == 0)
        throw unknown_name(where, "global or argument array", name, known);
    }
  }

  /// Decides whether main prepares the entry's input, and if so times the call there.
  bool runs_within_main() {
    std::set<std::string> given;
    for (const auto& [name, where] : data_.names()) given.insert(name);
    const bool has_data = !given.empty() || setup_ >= 0;
    for (const Document& param : params_.given()) given.insert(param.key);
    const std::vector<int> from_main = ir::reachable_functions(program_, main_);
    const bool may_use_main = !has_data && std::ranges::count(from_main, program_.entry) > 0;
    std::vector<int> integer_arrays;
    std::optional<Need> need = find_need(program_, setup_, given, integer_arrays);
    if (may_use_main && !(need && need->is_vital) && !integer_arrays.empty()) {
      if (const int id = find_index_array(integer_arrays); id >= 0) need = {id, true};
    }
    if (!need) return false;
    const ir::Variable needed = program_.variables[need->variable];
    const std::string entry = program_.functions[program_.entry].name;
    if (may_use_main) {
      const std::optional<Error> obstacle = time_within_main(program_, params_);
      if (!obstacle) {
        program_.notes.push_back(
            fmt::format("main runs untimed up to its first call of {}, which needs '{}' from it",
                        entry, needed.name));
        return true;
      }
      if (need->is_vital && (needed.storage != Storage::Parameter || !needed.type->is_integer())) {
        throw Error(
            obstacle->where(),
            fmt::format("{} needs '{}' from main, where {}", entry, needed.name, obstacle->cause()),
            fmt::format(
                "prepare '{}' with --setup FUNCTION or under `arrays` in a workload file; or {}",
                needed.name, obstacle->remedy()));
      }
    }
    // The driver makes up what a plain pointer points at, and reports arguments by itself.
    if (needed.storage != Storage::Static || needed.type->is_pointer()) return false;
    std::string remedy = "name that function with --setup";
    if (needed.type->is_integer())
      remedy = fmt::format("give it with --set {}=VALUE, or {}", needed.name, remedy);
    const std::string cause =
        fmt::format("'{}' is set by a function that does not run before {}", needed.name, entry);
    if (need->is_vital) throw Error(program_.locate(needed.position), cause, remedy);
    program_.add_guess(cause + ", so it keeps its first value", remedy);
    return false;
  }

  Stmt call(int function, std::vector<ExprPtr> operands) const {
    const ir::Function& callee = program_.functions[function];
    const ExprPtr made = ir::make_expr(Expr::Kind::Call, callee.result, std::move(operands));
    return ir::make_statement(
        ir::with_position(copy_with(made, &Expr::id, function), callee.position));
  }

  std::vector<ExprPtr> arguments(int function) {
    const std::vector<int> ids = program_.functions[function].parameters;
    const CallSite site = first_call(program_, function);
    std::vector<ExprPtr> values(ids.size());
    // Numbers come first, since the extents of arrays depend on them.
    for (const bool numbers : {true, false}) {
      for (std::size_t index = 0; index < ids.size(); ++index) {
        const TypePtr type = program_.variables[ids[index]].type;
        if (numbers != (type->is_integer() || type->is_floating())) continue;
        const ExprPtr passed = site.call ? site.call->operands[index] : nullptr;
        values[index] = function == main_
                            ? ir::make_cast(type, ir::make_integer(index == 0 ? 1 : 0))
                        : numbers ? number(ids[index], passed)
                                  : object(ids[index], passed, site.caller);
        values_[ids[index]] = values[index];
      }
    }
    return values;
  }

  /// The value of the entry's argument with this parameter's name, or null.
  ExprPtr namesake(const ir::Variable& parameter) const {
    for (const auto& [id, value] : values_) {
      const ir::Variable& other = program_.variables[id];
      if (other.name == parameter.name && other.type->is_pointer() == parameter.type->is_pointer())
        return value;
    }
    return nullptr;
  }

  ExprPtr number(int id, const ExprPtr& passed) {
    const ir::Variable& parameter = program_.variables[id];
    const Document* param = params_.find(parameter.name);
    ExprPtr value =
        param != nullptr ? params_.value_for(*param, parameter.type) : namesake(parameter);
    if (!value) value = constant_value(program_, passed);
    if (!value && parameter.type->is_floating()) value = ir::make_float(any_float);
    if (!value && !obstacle_ &&
        !ir::effects_of(program_, std::vector{parameter.function}).mentioned.contains(id))
      value = ir::make_integer(0);
    if (!value) {
      throw Error(program_.locate(parameter.position),
                  fmt::format("the argument '{}' of {} has no value", parameter.name,
                              program_.functions[parameter.function].name),
                  fmt::format("give it one with --set {}=VALUE", parameter.name));
    }
    value = ir::make_cast(parameter.type, value);
    if (parameter.type->is_integer() && parameter.function == program_.entry) {
      integers_[parameter.name] = std::to_string(value->integer);
      params_.add_constant(parameter.name, integers_[parameter.name]);
    }
    return value;
  }

  TypePtr with_constant_extents(const TypePtr& type, const ir::Variable& parameter) const {
    if (!type->element) return type;
    const TypePtr element = with_constant_extents(type->element, parameter);
    if (type->is_pointer()) return ir::pointer_to(element);
    if (!type->extent) return ir::array_of(element, nullptr);
    const ExprPtr extent = constant_value(program_, ir::substituted(type->extent, values_));
    if (!extent || extent->integer < 0) {
      throw Error(program_.locate(parameter.position),
                  fmt::format("the extent '{}' of '{}' is {}", ir::to_text(program_, *type->extent),
                              parameter.name, extent ? "negative" : "not constant"),
                  "give the sizes with --set");
    }
    return ir::array_of(element, extent);
  }

  /// The global array that is passed, if it must be that very array and not one like it.
  ExprPtr shared_global(const ExprPtr& passed) const {
    const int root = passed ? ir::root_variable(passed) : -1;
    if (root < 0) return nullptr;
    const ir::Variable& global = program_.variables[root];
    if (global.function >= 0 || global.type->is_pointer()) return nullptr;
    if (!global.initializer && !obstacle_ &&
        !ir::effects_of(program_, run_functions()).mentioned.contains(root))
      return nullptr;
    const bool has_locals = ir::any_expr(passed, [&](const Expr& part) {
      return part.kind == Expr::Kind::Variable && part.id != root;
    });
    return has_locals ? nullptr : passed;
  }

  ExprPtr object(int id, const ExprPtr& passed, int caller) {
    const ir::Variable parameter = program_.variables[id];
    const bool is_described = data_.names().contains(parameter.name);
    if (ExprPtr global = is_described ? nullptr : shared_global(passed)) return global;
    if (parameter.type->is_record()) {
      return ir::make_index(arrays_.make(id, ir::array_of(parameter.type, ir::make_integer(1))),
                            ir::make_integer(0));
    }
    TypePtr declared = with_constant_extents(parameter.declared_type, parameter);
    const TypePtr pointer = ir::pointer_to(declared->element);
    const auto as_pointer = [&](const ExprPtr& value) {
      return ir::make_cast(pointer, ir::decay(value));
    };
    const bool has_identity = passed && ir::root_variable(passed) >= 0;
    const std::pair<int, std::string> identity{caller,
                                               has_identity ? ir::to_text(program_, *passed) : ""};
    if (has_identity && passed_.contains(identity)) return as_pointer(passed_.at(identity));
    if (const ExprPtr same = namesake(parameter)) return as_pointer(same);
    if (passed && !is_described && points_inside(program_, passed)) {
      program_.add_guess(fmt::format(
          "'{}' is passed as {}, but main does not run, so it starts an array of its own",
          parameter.name, ir::to_text(program_, *passed)));
    }
    const bool is_scalar = passed && passed->kind == Expr::Kind::AddressOf &&
                           passed->operands[0]->kind == Expr::Kind::Variable &&
                           !passed->operands[0]->type->is_array();
    if (is_scalar) declared = ir::array_of(declared->element, ir::make_integer(1));
    return as_pointer(passed_[identity] = arrays_.make(id, declared));
  }

  std::vector<int> run_functions() const {
    std::vector<int> functions = ir::reachable_functions(program_, program_.entry);
    for (const int id : ir::reachable_functions(program_, setup_)) functions.push_back(id);
    return functions;
  }

  /// Fills the global arrays that have values, and points the pointers that nothing sets at arrays.
  void supply_globals() {
    const ir::Effects run = ir::effects_of(program_, run_functions());
    const int count = static_cast<int>(program_.variables.size());
    for (int id = 0; id < count; ++id) {
      const ir::Variable global = program_.variables[id];
      if (global.storage != Storage::Static || global.function >= 0) continue;
      if (global.type->is_array()) arrays_.fill(id);
      const bool is_unset = obstacle_ ? data_.names().contains(global.name)
                                      : run.mentioned.contains(id) && !run.may_change(id);
      if (!global.type->is_pointer() || !is_unset) continue;
      if (global.type->element->kind == ir::Type::Kind::Void ||
          (global.initializer && ir::root_variable(global.initializer) >= 0))
        continue;
      const ExprPtr array = arrays_.make(id, global.type);
      const ExprPtr pointer = ir::make_variable(program_, id, global.position);
      steps_.push_back(ir::make_statement(ir::make_assign(pointer, ir::decay(array))));
      if (!data_.names().contains(global.name)) {
        program_.add_guess(fmt::format(
            "nothing that runs allocates '{}', so it points at an array of its own", global.name));
      }
    }
  }

  ir::Program& program_;
  const int setup_;
  const ArrayData& data_;
  Params params_;
  const int main_;
  /// Why the code cannot be read, if it is executed anyway. What it uses is then not known.
  std::optional<Error> obstacle_;
  std::vector<Stmt> steps_;
  ArrayMaker arrays_;
  std::map<int, ExprPtr> values_;                          ///< By parameter.
  std::map<std::pair<int, std::string>, ExprPtr> passed_;  ///< By caller and argument as written.
  std::map<std::string, std::string> integers_;
};

}  // namespace

std::map<std::string, std::string> add_driver(ir::Program& program, int setup,
                                              const ArrayData& data, Params params, Bodies bodies) {
  return Builder(program, setup, data, std::move(params)).build(bodies);
}

}  // namespace loopcast::driver
