// The walker's start, and its calls.
#include <fmt/core.h>

#include <cassert>
#include <utility>

#include "workloads/dependence/walker.hpp"
#include "workloads/ir/build.hpp"

namespace loopcast::dependence {
namespace {

/// Past this, calls are no longer followed.
constexpr std::size_t max_accesses = 200'000;
constexpr int most_walks = 8;

}  // namespace

std::unique_ptr<Model> build_model(const Survey& survey, const Knowledge& knowledge, int function) {
  Walker::LoopEffects loop_effects;
  for (int walk = 1;; ++walk) {
    auto model = std::make_unique<Model>();
    const Walker::LoopEffects before = loop_effects;
    Walker(survey, knowledge, *model, loop_effects, walk < most_walks).run(function);
    if (loop_effects == before) return model;
  }
}

Walker::Walker(const Survey& survey, const Knowledge& knowledge, Model& model,
               LoopEffects& loop_effects, bool follows_cells)
    : survey_(survey),
      knowledge_(knowledge),
      model_(model),
      loop_effects_(loop_effects),
      follows_cells_(follows_cells) {}

void Walker::run(int function) {
  assert(model_.frames.empty() && "a walker runs once, on an empty model");
  const bool is_main = program_.functions[function].name == "main";
  model_.whole_program = (is_main && !survey_.acts_outside_main) || function == program_.driver;
  model_.any_caller = knowledge_.any_caller;
  const auto outside = [&](const ir::Variable& variable, Region::Kind kind) -> Value {
    if (!variable.type->is_pointer()) return unknown(*variable.type, variable.name);
    return {.address = new_region({.kind = kind, .name = variable.name, .made_earlier = true})};
  };
  recording_ = false;
  for (int id = 0; id < std::ssize(program_.variables); ++id) {
    const ir::Variable& variable = program_.variables[id];
    if (!survey_.is_static(id)) continue;
    const bool is_open = model_.any_caller && variable.external && !variable.is_const;
    if (model_.whole_program && !is_open && variable.type->is_record() && variable.initializer &&
        variable.initializer->kind == Expr::Kind::List) {
      initialize(*variable.initializer, address_of(id), address_of(id));
    }
    if (!survey_.tracks(id)) continue;
    const bool fixed = variable.initializer && survey_.assignments[id] == 1;
    if (is_open || (!fixed && !model_.whole_program)) {
      const bool own = survey_.allocated.contains(id) && !is_open;
      set_value(id, outside(variable, own ? Region::Kind::Allocation : Region::Kind::Outside));
    } else {
      set_value(id, variable.initializer ? evaluate(*variable.initializer) : Value{});
    }
  }
  recording_ = true;
  std::vector<Value> arguments;
  for (const int id : program_.functions[function].parameters) {
    arguments.push_back(outside(program_.variables[id], Region::Kind::Outside));
    if (const int count = arguments.back().number.symbol(); is_main && count >= 0) {
      symbols_[count].is_input = true;
      symbols_[count].range.low = 1;
    }
  }
  enter(function, std::move(arguments));
}

Value Walker::call(const Expr& expr) {
  const ir::Function& function = program_.functions[expr.id];
  std::vector<Value> arguments;
  arguments.reserve(expr.operands.size());
  for (const ir::ExprPtr& operand : expr.operands) arguments.push_back(evaluate(*operand));
  if (expr.position.line > 0) call_position_ = expr.position;
  if (model_.accesses.size() + model_.frames.size() < max_accesses) {
    const Value result = enter(expr.id, std::move(arguments));
    const bool lost = expr.type->is_pointer() && result.address.region < 0;
    return lost ? unknown(*expr.type, function.name + "()") : result;
  }
  model_.unfollowed.push_back(expr.id);
  model_.handed.insert(-1);
  unseen_code(fmt::format("the call of {} on line {} is one more than the analysis can follow",
                          function.name, expr.position.line));
  return unknown(*expr.type, function.name + "()");
}

Value Walker::enter(int id, std::vector<Value> arguments) {
  const ir::Function& function = program_.functions[id];
  const int caller = std::exchange(frame_, static_cast<int>(model_.frames.size()));
  model_.frames.push_back({.function = id, .parent = caller});
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const int parameter = function.parameters[index];
    const auto given = knowledge_.values.find(program_.variables[parameter].name);
    if (id == program_.entry && given != knowledge_.values.end())
      arguments[index] = {given->second};
    declare(parameter, arguments[index], function.position);
    const int region = arguments[index].address.region;
    const ir::TypePtr& declared = program_.variables[parameter].declared_type;
    if (program_.variables[parameter].type->is_restrict) {
      model_.frames[frame_].promised.push_back(region);
    } else if (declared && declared->is_array() && declared->extent) {
      model_.frames[frame_].with_extents.push_back(region);
    }
  }
  const Poly alive = current_.alive;
  Jumps outer = std::exchange(jumps_, {});
  execute(function.body);
  if (current_.alive != 0) current_.values[result_slot] = unknown(*function.result, "");
  join(std::exchange(jumps_, std::move(outer)).returns);
  Value result = current_.values[result_slot];
  for (const int parameter : function.parameters) end_life(parameter);
  std::erase_if(current_.values, [&](const auto& entry) {
    if (entry.first < 0) return entry.first == result_slot;
    return program_.variables[entry.first].function == id && !survey_.is_static(entry.first);
  });
  if (current_.alive != 0) current_.alive = alive;
  frame_ = caller;
  return result;
}

void Walker::unseen_code(const std::string& reason) {
  hinder(reason, false);
  lose_cells([](const Cell&) { return true; });
  const Address anywhere = from_unseen_code(*ir::pointer_to(ir::void_type()), "").address;
  const ir::TypePtr bytes = ir::integer_type(1);
  record({.address = anywhere, .type = bytes});
  record({.address = anywhere,
          .type = bytes,
          .write = true,
          .certain = false,
          .stored = anywhere.region});
  for (int id = 0; id < std::ssize(program_.variables); ++id) {
    const ir::Variable& variable = program_.variables[id];
    if (!survey_.is_static(id) || variable.is_const) continue;
    // It keeps the variable's value alive, but is no witness of a conflict.
    record({.address = address_of(id), .type = variable.type, .summary = true});
    if (survey_.tracks(id)) set_value(id, from_unseen_code(*variable.type, variable.name));
  }
}

Value Walker::from_unseen_code(const ir::Type& type, const std::string& name) {
  Value value = unknown(type, name);
  if (value.address.region >= 0) model_.regions[value.address.region].of_unseen_code = true;
  return value;
}

void Walker::hand_over(const Expr& call, const std::vector<Value>& arguments) {
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    if (call.operands[at]->type->is_record() || arguments[at].address.region >= 0)
      model_.handed.insert(arguments[at].address.region);
  }
  for (const int variable : call.mentions) {
    model_.handed.insert(address_of(variable).region);
    if (survey_.tracks(variable) && value_of(variable).address.region >= 0)
      model_.handed.insert(value_of(variable).address.region);
  }
}

void Walker::hinder(const std::string& reason, bool certain) {
  for (int id = loop_; id >= 0; id = model_.loops[id].parent) {
    model_.loops[id].hindrances.push_back({reason, certain});
  }
}

}  // namespace loopcast::dependence
