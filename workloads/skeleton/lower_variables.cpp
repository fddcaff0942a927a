// Lowering: where variables live, and reading and writing them.
#include <fmt/core.h>

#include <algorithm>

#include "workloads/ir/walk.hpp"
#include "workloads/skeleton/lowering.hpp"

namespace loopcast::skeleton {
namespace {

using ir::Expr;
constexpr std::size_t most_leaves = 4096;
constexpr int fields_per_record = 1 << 16;

}  // namespace

Scalar scalar_of(const ir::Type& type) {
  using Kind = ir::Type::Kind;
  const auto bytes = static_cast<std::uint8_t>(type.bytes);
  switch (type.kind) {
    case Kind::Float:
      return {Scalar::Kind::Float, bytes};
    case Kind::Complex:
      return {Scalar::Kind::Complex, bytes};
    case Kind::Bool:
      return {Scalar::Kind::Unsigned, 1};
    case Kind::Integer:
      return {type.is_signed ? Scalar::Kind::Signed : Scalar::Kind::Unsigned, bytes};
    default:
      return pointer_scalar;
  }
}

void Lowering::find_uses() {
  const std::vector<int> functions = ir::reachable_functions(program_, program_.driver);
  uses_ = ir::effects_of(program_, functions);
  for (const int function : functions) {
    const ir::Stmt& body = program_.functions[function].body;
    allows_nesting_ |=
        ir::any_expr(body, [](const Expr& expr) { return expr.name == ir::allows_nesting; });
    ir::for_each_stmt(body, [&](const ir::Stmt& stmt) {
      const ir::Directive& clauses = stmt.directive;
      if (stmt.loop.counted) uses_.assigned.insert(stmt.loop.counted->counter);
      for (const auto& reduction : clauses.reductions) {
        if (!reduction.length) uses_.assigned.insert(reduction.variable);
      }
      uses_.assigned.insert(clauses.last_privates.begin(), clauses.last_privates.end());
      uses_.assigned.insert(clauses.copy_privates.begin(), clauses.copy_privates.end());
    });
  }
  for (int id = static_cast<int>(program_.variables.size()); id-- > 0;) {
    if (!uses_.mentioned.contains(id)) continue;
    ir::Effects first = ir::effects_of(program_, program_.variables[id].initializer);
    uses_.mentioned.merge(first.mentioned);
    uses_.exposed.merge(first.exposed);
  }
}

bool Lowering::holds_array(const ir::Type& type) const {
  if (!type.is_record()) return type.is_array();
  return ir::has_part(program_, type,
                      [](const ir::Type& part) { return part.is_volatile || part.is_array(); });
}

bool Lowering::lives_in_memory(int variable) const {
  const ir::Type& type = *program_.variables[variable].type;
  return holds_array(type) || uses_.exposed.contains(variable) ||
         (type.is_record() && program_.records[type.record].is_union);
}

std::vector<Lowering::Leaf> Lowering::leaves(const ir::TypePtr& type) const {
  std::vector<Leaf> found;
  const std::function<void(const Leaf&)> expand = [&](const Leaf& part) {
    if (found.size() > most_leaves || part.type->bytes < 0) {
      fail(fmt::format("a struct of more than {} values is copied as a whole", most_leaves),
           "pass a pointer to it, or copy its arrays with memcpy or a loop");
    }
    if (part.type->is_array()) {
      const ir::TypePtr& element = part.type->element;
      for (std::int64_t at = 0; at < part.type->bytes;
           at += std::max<std::int64_t>(element->bytes, 1)) {
        expand({element, part.offset + at, part.field});
      }
    } else if (part.type->is_record()) {
      const ir::Record& record = program_.records[part.type->record];
      int key = part.type->record * fields_per_record;
      for (const ir::Field& field : record.fields) {
        expand({field.type, part.offset + field.offset, record.is_union ? part.field : key++});
      }
    } else if (part.type->kind != ir::Type::Kind::Void) {
      found.push_back(part);
    }
  };
  expand({type, 0, -1});
  return found;
}

Register Lowering::size_of(const ir::TypePtr& type) {
  if (type->kind == ir::Type::Kind::Void) return out_.constant(1);
  if (type->bytes >= 0 || !type->extent) return out_.constant(type->bytes);
  const Register element = size_of(type->element);
  return out_.compute_long(Op::Multiply, hidden(type->extent), element);
}

int Lowering::add_storage(int variable, Storage::Origin origin) {
  const ir::Variable& source = program_.variables[variable];
  Storage storage{.name = source.name, .origin = origin, .variable = variable};
  storage.in_registers = !holds_array(*source.type);
  if (origin != Storage::Origin::Local) storage.given = source.initializer || source.values;
  storage.zeroed = origin == Storage::Origin::Static || storage.given;
  if (origin == Storage::Origin::Argument) {
    const auto& parameters = program_.functions[program_.entry].parameters;
    storage.anonymous = std::ranges::none_of(parameters, [&](int parameter) {
      const ir::Variable& declared = program_.variables[parameter];
      return declared.name == source.name && declared.type->is_restrict;
    });
  }
  storage.exposed = storage.anonymous || origin == Storage::Origin::Static;
  skeleton_.storage.push_back(std::move(storage));
  return static_cast<int>(skeleton_.storage.size()) - 1;
}

Lowering::Place Lowering::in_registers(const ir::TypePtr& type) {
  Place made{Value(leaves(type).size())};
  for (Register& part : made.registers) part = out_.variable();
  return made;
}

Lowering::Place Lowering::create(int variable, Storage::Origin origin) {
  const ir::TypePtr& type = program_.variables[variable].type;
  if (!lives_in_memory(variable)) return in_registers(type);
  const Register bytes = size_of(type);
  return {.address =
              out_.act(Op::Declare, pointer_scalar, true, bytes, add_storage(variable, origin))};
}

void Lowering::bind(int variable, const Value& value) {
  const ir::Variable& source = program_.variables[variable];
  if (uses_.assigned.contains(variable) || lives_in_memory(variable)) {
    const Place made = create(variable);
    write(made, value, source.type);
    places_[variable] = made;
    return;
  }
  places_[variable] = {value};
  for (Register& part : places_[variable].registers) part = out_.freeze(part);
}

void Lowering::initialize(const Place& place, const ir::TypePtr& type,
                          const ir::ExprPtr& initializer) {
  if (initializer && initializer->kind != Expr::Kind::List)
    return write(place, value(*initializer), type);
  const auto given = [&](std::size_t index) {
    return initializer && index < initializer->operands.size() ? initializer->operands[index]
                                                               : nullptr;
  };
  if (type->is_record()) {
    const ir::Record& record = program_.records[type->record];
    for (std::size_t field = 0; field < (record.is_union ? 1 : record.fields.size()); ++field) {
      initialize(member(place, type->record, static_cast<int>(field)), record.fields[field].type,
                 given(field));
    }
  } else if (type->is_array()) {
    const auto at = [&](Register index) { return element_at(place.address, type->element, index); };
    std::int64_t index = 0;
    for (; given(index); ++index) initialize(at(out_.constant(index)), type->element, given(index));
    const std::int64_t rest = type->bytes / std::max<std::int64_t>(type->element->bytes, 1) - index;
    if (rest <= 0 || frames_.empty()) return;  // Statics start as zeros.
    for_each_element(out_.constant(rest), true, [&](Register done) {
      initialize(at(out_.compute_long(Op::Add, done, out_.constant(index))), type->element,
                 nullptr);
    });
  } else {
    initialize(place, type, given(0) ? given(0) : std::make_shared<Expr>(Expr{.type = type}));
  }
}

void Lowering::declare(int variable, const ir::ExprPtr& initializer, Storage::Origin origin) {
  const ir::Variable& source = program_.variables[variable];
  assigned_name_ = source.name;
  const bool in_memory = lives_in_memory(variable);
  if (initializer && initializer->kind != Expr::Kind::List && !in_memory && !source.thread_private)
    return bind(variable, value_for(variable, *initializer));
  places_[variable] = create(variable, origin);
  if (initializer || (origin == Storage::Origin::Static && !in_memory)) {
    initialize(Place(places_[variable]), source.type, initializer);
  }
  if (origin != Storage::Origin::Static || initializer || uses_.assigned.contains(variable)) return;
  for (const Register part : places_[variable].registers) skeleton_.unset[part] = variable;
}

Lowering::Place Lowering::member(const Place& whole, int record, int field) {
  const ir::Record& layout = program_.records[record];
  if (whole.address != no_register) {
    const int key = layout.is_union ? -1 : record * fields_per_record + field;
    return {.address = leaf_address(whole.address, {nullptr, layout.fields[field].offset, key}),
            .anonymous = whole.anonymous};
  }
  auto first = whole.registers.begin();
  for (int earlier = 0; earlier < field; ++earlier)
    first += std::ssize(leaves(layout.fields[earlier].type));
  return {Value(first, first + std::ssize(leaves(layout.fields[field].type)))};
}

Register Lowering::leaf_address(Register base, const Leaf& leaf) {
  return out_.compute(leaf.field < 0 ? Op::Add : Op::Field, pointer_scalar, base,
                      out_.constant(leaf.offset), no_register, leaf.field);
}

Lowering::Value Lowering::read(const Place& place, const ir::TypePtr& type, const Reference& how) {
  if (place.address == no_register) return place.registers;
  if (type->is_array()) return {place.address};
  Value parts;
  for (const Leaf& leaf : leaves(type)) {
    Reference reference = how;
    reference.anonymous = reference.exposed = place.anonymous;
    reference.is_volatile = leaf.type->is_volatile;
    const Register address = type->is_record() ? leaf_address(place.address, leaf) : place.address;
    parts.push_back(out_.load(address, scalar_of(*leaf.type), reference));
  }
  return parts;
}

void Lowering::write(const Place& place, const Value& value, const ir::TypePtr& type,
                     const Reference& how) {
  const auto parts = leaves(type);
  const auto& own = skeleton_.thread_privates;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const Leaf& leaf = parts[index];
    if (place.address != no_register) {
      Reference reference = how;
      reference.anonymous = reference.exposed = place.anonymous;
      reference.is_volatile = leaf.type->is_volatile;
      const Register address =
          type->is_record() ? leaf_address(place.address, leaf) : place.address;
      out_.store(address, value[index], scalar_of(*leaf.type), reference);
      continue;
    }
    const Register target = place.registers[index];
    out_.assign(target, value[index], scalar_of(*leaf.type));
    if (in_region_ && target < first_private_ && std::ranges::count(own, target) == 0)
      out_.act(Op::Publish, long_scalar, false, target);
  }
}

}  // namespace loopcast::skeleton
