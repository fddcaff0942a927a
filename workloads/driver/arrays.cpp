#include "workloads/driver/arrays.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "common/limits.hpp"
#include "workloads/data/generators.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/builder.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/print.hpp"
#include "workloads/keys.hpp"

namespace loopcast::driver {
namespace {

using ir::ExprPtr;
using ir::TypePtr;
using Storage = ir::Variable::Storage;

TypePtr array_of(const TypePtr& element, std::int64_t extent) {
  return ir::array_of(element, ir::make_integer(extent, ir::long_type()));
}

const Document* described(const ArrayData& data, const std::string& name, std::string_view key) {
  const Document* description = data.descriptions.find(name);
  if (description == nullptr) return nullptr;
  description->allow_keys(names_of(array_keys));
  return description->find(key);
}

}  // namespace

std::map<std::string, Location> ArrayData::names() const {
  std::map<std::string, Location> places;
  for (const Document& description : descriptions.as_map())
    places[description.key] = description.where;
  for (const auto& [name, given] : from_matrix) places[name] = given.where;
  return places;
}

std::vector<std::int64_t> ArrayMaker::given_extents(const std::string& name) const {
  const Document* extent = described(data_, name, "extent");
  if (extent == nullptr) return {};
  std::vector<std::int64_t> extents;
  for (const Document& item :
       extent->kind == Document::Kind::List ? extent->items : std::vector{*extent}) {
    extents.push_back(params_.integer(item, 0, ir::largest_array_bytes));
  }
  return extents;
}

ExprPtr ArrayMaker::add_argument(const std::string& name, const TypePtr& type,
                                 const ir::Position& position) {
  if (type->bytes > ir::largest_array_bytes) {
    throw Error(program_.locate(position), fmt::format("'{}' would be larger than 64 TiB", name),
                "keep each array below the limit of 4 TiB");
  }
  return ir::append_variable(
      program_, {.name = name, .type = type, .storage = Storage::Argument, .position = position});
}

ExprPtr ArrayMaker::make(int like, const TypePtr& declared) {
  const ir::Variable pointer = program_.variables[like];
  const std::vector<std::int64_t> extents = given_extents(pointer.name);
  if (declared->element->is_pointer())
    return make_rows(pointer, ir::pointer_to(declared->element), extents);
  const TypePtr element =
      declared->element->kind == ir::Type::Kind::Void ? ir::integer_type(1) : declared->element;
  TypePtr type = ir::array_of(element, declared->extent);
  if (!extents.empty()) {
    // [n, m] for a plain pointer means n * m elements; a declared row keeps its length.
    std::int64_t count = extents[0];
    for (std::size_t level = 1; level < extents.size() && !element->is_array(); ++level) {
      if (__builtin_mul_overflow(count, extents[level], &count)) count = INT64_MAX;
    }
    type = array_of(element, count);
  }
  const int id = add_argument(pointer.name, type, pointer.position)->id;
  fill(id);
  return ir::make_variable(program_, id, pointer.position);
}

// The elements lie in one block, with a table of pointers for each further level.
ExprPtr ArrayMaker::make_rows(const ir::Variable& like, const TypePtr& pointer,
                              std::vector<std::int64_t> extents) {
  std::vector<TypePtr> levels;
  for (TypePtr type = pointer; type->is_pointer(); type = type->element)
    levels.push_back(type->element);
  if (extents.size() != levels.size()) {
    throw Error(
        program_.locate(like.position),
        fmt::format("nothing allocates the rows of '{}'",
                    ir::to_text(program_, *pointer, like.name)),
        fmt::format(
            "give its {} extents in a workload file, as in `arrays: {{{}: {{extent: [n, m]}}}}`, "
            "or call the function from a main that allocates it",
            levels.size(), like.name));
  }
  std::vector<ExprPtr> arrays;
  std::int64_t count = 1;
  for (std::size_t level = 0; level < levels.size(); ++level) {
    if (__builtin_mul_overflow(count, extents[level], &count)) count = INT64_MAX;
    const bool is_last = level + 1 == levels.size();
    const std::string suffix = is_last                      ? ""
                               : level + 2 == levels.size() ? "_rows"
                                                            : fmt::format("_planes{}", level);
    arrays.push_back(
        add_argument(like.name + suffix, array_of(levels[level], count), like.position));
    if (level > 0) point_at_rows(arrays[level - 1], arrays[level], extents[level]);
  }
  fill(arrays.back()->id);
  return arrays.front();
}

void ArrayMaker::point_at_rows(const ExprPtr& table, const ExprPtr& rows, std::int64_t row_length) {
  ir::Builder out(program_, program_.driver);
  const ExprPtr row = out.variable("row");
  const ExprPtr start =
      ir::make_binary(ir::Operator::Add, ir::decay(rows), (ir::Long(row) * row_length).expr);
  const ir::Stmt like{.position = table->position,
                      .loop = {.label = program_.variables[table->id].name}};
  steps_.push_back(
      out.loop(row, 0, table->type->extent, {ir::assign(ir::make_index(table, row), start)}, like));
}

void ArrayMaker::fill(int array) {
  ir::Variable& variable = program_.variables[array];
  const std::string& name = variable.name;
  if (!variable.type->extent && variable.storage == Storage::Static) {  // extern double a[];
    const std::vector<std::int64_t> extents = given_extents(name);
    if (!extents.empty()) variable.type = array_of(variable.type->element, extents[0]);
  }
  const Document* description = described(data_, name, "values");
  const auto from_matrix = data_.from_matrix.find(name);
  if (description == nullptr && from_matrix == data_.from_matrix.end()) return;
  GivenValues given =
      description != nullptr ? GivenValues{description->where} : from_matrix->second;
  const TypePtr element = ir::innermost_element(variable.type);
  if (!element->is_integer()) {
    throw Error(given.where,
                fmt::format("'{}' is not an array of integers, so it takes no values", name),
                "only subscripts, bounds and conditions need values");
  }
  if (description != nullptr) {
    if (variable.type->bytes < 0 && description->kind != Document::Kind::List) {
      throw Error(given.where, fmt::format("the number of values for '{}' is not known", name),
                  "give its `extent` too");
    }
    given.values = std::make_shared<const std::vector<std::int64_t>>(
        generate_values(*description, variable.type->bytes / element->bytes, params_,
                        RandomStream(data_.seed, name)));
  }
  const std::int64_t count = std::ssize(*given.values);
  if (variable.type->bytes < 0) {
    variable.type =
        array_of(variable.type->element,
                 count * element->bytes / std::max<std::int64_t>(variable.type->element->bytes, 1));
  }
  const std::int64_t room = variable.type->bytes / element->bytes;
  if (count > room || (count < room && description != nullptr)) {
    throw Error(given.where,
                fmt::format("'{}' has {} elements, but is given {} values", name, room, count),
                "make the two agree");
  }
  const auto misfit = std::ranges::find_if(
      *given.values, [&](std::int64_t value) { return ir::wrap_to(*element, value) != value; });
  if (misfit != given.values->end()) {
    throw Error(given.where, fmt::format("{} does not fit in an element of '{}'", *misfit, name),
                "use a wider type or smaller values");
  }
  if (count < room && room <= limits::array_values.value()) {
    auto padded = std::make_shared<std::vector<std::int64_t>>(*given.values);
    padded->resize(room);
    given.values = std::move(padded);
  }
  variable.declared_type = variable.type;
  variable.initializer = nullptr;
  variable.values = given.values;
}

}  // namespace loopcast::driver
