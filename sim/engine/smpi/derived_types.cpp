#include "sim/engine/smpi/derived_types.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include "sim/engine/smpi/datatypes.hpp"

namespace loopcast::engine::smpi {
namespace {

struct Constructor {
  int combiner = 0;
  /// A letter for each parameter before the new type: `i` an integer, `a` an address, `t` a type.
  /// A capital is an array, as long as the first parameter says.
  std::string_view parameters;
};

const std::map<std::string_view, Constructor> constructors{
    {"MPI_Type_dup", {MPI_COMBINER_DUP, "t"}},
    {"MPI_Type_contiguous", {MPI_COMBINER_CONTIGUOUS, "it"}},
    {"MPI_Type_vector", {MPI_COMBINER_VECTOR, "iiit"}},
    {"MPI_Type_hvector", {MPI_COMBINER_HVECTOR, "iiat"}},
    {"MPI_Type_create_hvector", {MPI_COMBINER_HVECTOR, "iiat"}},
    {"MPI_Type_indexed", {MPI_COMBINER_INDEXED, "iIIt"}},
    {"MPI_Type_create_indexed", {MPI_COMBINER_INDEXED, "iIIt"}},
    {"MPI_Type_hindexed", {MPI_COMBINER_HINDEXED, "iIAt"}},
    {"MPI_Type_create_hindexed", {MPI_COMBINER_HINDEXED, "iIAt"}},
    {"MPI_Type_create_indexed_block", {MPI_COMBINER_INDEXED_BLOCK, "iiIt"}},
    {"MPI_Type_create_hindexed_block", {MPI_COMBINER_HINDEXED_BLOCK, "iiAt"}},
    {"MPI_Type_struct", {MPI_COMBINER_STRUCT, "iIAT"}},
    {"MPI_Type_create_struct", {MPI_COMBINER_STRUCT, "iIAT"}},
    {"MPI_Type_create_subarray", {MPI_COMBINER_SUBARRAY, "iIIIit"}},
    {"MPI_Type_create_resized", {MPI_COMBINER_RESIZED, "taa"}}};

Recipe read_recipe(const Constructor& constructor, const Words& words) {
  Recipe recipe{constructor.combiner};
  const auto append = [&]<class T>(std::vector<T>& values, long array) {
    values.insert(values.end(), as<T*>(array), as<T*>(array) + words[0]);
  };
  for (std::size_t at = 0; const char letter : constructor.parameters) {
    const long word = words[at++];
    if (letter == 'i') recipe.integers.push_back(static_cast<int>(word));
    if (letter == 'a') recipe.addresses.push_back(word);
    if (letter == 't') recipe.types.push_back(as<MPI_Datatype>(word));
    if (letter == 'I') append(recipe.integers, word);
    if (letter == 'A') append(recipe.addresses, word);
    if (letter == 'T') append(recipe.types, word);
  }
  return recipe;
}

/// So many elements of a type, one after another from an offset.
struct Block {
  MPI_Aint offset = 0;
  int length = 0;
  MPI_Datatype type = MPI_DATATYPE_NULL;
};
using BlockAt = std::function<Block(int index)>;

Shape shape_from(int blocks, const BlockAt& block_at) {
  Shape all, part;
  MPI_Datatype part_type = MPI_DATATYPE_NULL;
  bool is_first = true;
  MPI_Aint last_end = 0;
  // A bound that the program has set overrules all that follow from data.
  const auto widen = [&](MPI_Aint& bound, bool& is_set, MPI_Aint other, bool other_is_set,
                         bool is_wider) {
    if (is_first || (other_is_set != is_set ? other_is_set : is_wider)) bound = other;
    is_set = is_set || other_is_set;
  };
  for (int index = 0; index < blocks; ++index) {
    const Block block = block_at(index);
    if (std::exchange(part_type, block.type) != block.type) part = shape_of(block.type);
    if (block.length == 0 || (part.size == 0 && !part.has_set_lower && !part.has_set_upper))
      continue;
    const auto [low, high] =
        std::minmax({block.offset, block.offset + (block.length - 1) * part.extent()});
    widen(all.lower, all.has_set_lower, low + part.lower, part.has_set_lower,
          low + part.lower < all.lower);
    widen(all.upper, all.has_set_upper, high + part.upper, part.has_set_upper,
          high + part.upper > all.upper);
    is_first = false;
    if (part.size == 0) continue;
    const bool is_whole = part.pieces == 1 && (block.length == 1 || part.is_dense());
    const bool joins = all.size > 0 && is_whole && low + part.first == last_end;
    all.pieces += joins ? 0 : is_whole ? 1 : part.pieces * block.length;
    last_end = high + part.end;
    all.first = all.size > 0 ? std::min(all.first, low + part.first) : low + part.first;
    all.end = all.size > 0 ? std::max(all.end, last_end) : last_end;
    all.size += part.size * block.length;
    all.alignment = std::max(all.alignment, part.alignment);
  }
  if (!all.has_set_upper)
    all.upper += (all.alignment - all.extent() % all.alignment) % all.alignment;
  return all;
}

void set_bounds(Shape& shape, MPI_Aint lower, MPI_Aint extent) {
  shape.lower = lower;
  shape.upper = lower + extent;
  shape.has_set_lower = shape.has_set_upper = true;
}

/// SMPI takes the first block of each further element to lie at its start. The second empty block
/// keeps it from turning the struct into plain characters.
MPI_Datatype wrap(const std::vector<Block>& blocks, const Shape& shape) {
  std::vector<int> lengths;
  std::vector<MPI_Aint> offsets;
  std::vector<MPI_Datatype> types;
  const auto add = [&](const Block& block) {
    lengths.push_back(block.length);
    offsets.push_back(block.offset);
    types.push_back(block.type);
  };
  add({0, 0, MPI_BYTE});
  add({1, 0, MPI_BYTE});
  std::ranges::for_each(blocks, add);
  add({shape.lower, 0, MPI_LB});
  add({shape.upper, 0, MPI_UB});
  add({shape.extent(), 0, MPI_BYTE});
  MPI_Datatype made = MPI_DATATYPE_NULL;
  PMPI_Type_create_struct(static_cast<int>(types.size()), lengths.data(), offsets.data(),
                          types.data(), &made);
  return made;
}

/// Of any constructor but those for subarrays.
Block block_of(const Recipe& recipe, MPI_Aint extent, int at) {
  const std::vector<int>& numbers = recipe.integers;
  MPI_Datatype type = recipe.types[recipe.combiner == MPI_COMBINER_STRUCT ? at : 0];
  switch (recipe.combiner) {
    case MPI_COMBINER_CONTIGUOUS:
      return {0, numbers[0], type};
    case MPI_COMBINER_VECTOR:
      return {extent * numbers[2] * at, numbers[1], type};
    case MPI_COMBINER_HVECTOR:
      return {recipe.addresses[0] * at, numbers[1], type};
    case MPI_COMBINER_INDEXED:
      return {extent * numbers[1 + numbers[0] + at], numbers[1 + at], type};
    case MPI_COMBINER_INDEXED_BLOCK:
      return {extent * numbers[2 + at], numbers[1], type};
    case MPI_COMBINER_HINDEXED:
    case MPI_COMBINER_STRUCT:
      return {recipe.addresses[at], numbers[1 + at], type};
    case MPI_COMBINER_HINDEXED_BLOCK:
      return {recipe.addresses[at], numbers[1], type};
    default:
      return {0, 1, type};
  }
}

MPI_Datatype build(Recipe recipe);

/// A vector for each dimension, from the one that varies fastest.
MPI_Datatype build_subarray(Recipe recipe) {
  const int dimensions = recipe.integers.front();
  const std::span<const int> numbers = std::span(recipe.integers).subspan(1);
  MPI_Datatype inner = recipe.types.front();
  MPI_Aint stride = shape_of(inner).extent(), offset = 0;
  for (int step = 0; step < dimensions; ++step) {
    const int at = numbers.back() == MPI_ORDER_C ? dimensions - 1 - step : step;
    MPI_Datatype outer =
        build({MPI_COMBINER_HVECTOR, {numbers[dimensions + at], 1}, {stride}, {inner}});
    if (step > 0) PMPI_Type_free(&inner);
    inner = outer;
    offset += stride * numbers[2 * dimensions + at];
    stride *= numbers[at];
  }
  Shape shape = shape_from(1, [&](int) { return Block{offset, 1, inner}; });
  set_bounds(shape, 0, stride);
  MPI_Datatype made = wrap({{offset, 1, inner}}, shape);
  if (dimensions > 0) PMPI_Type_free(&inner);
  note_derived(made, shape, std::move(recipe));
  return made;
}

MPI_Datatype build(Recipe recipe) {
  if (recipe.combiner == MPI_COMBINER_SUBARRAY) return build_subarray(std::move(recipe));
  const bool is_struct = recipe.combiner == MPI_COMBINER_STRUCT;
  const int count = recipe.integers.empty() || recipe.combiner == MPI_COMBINER_CONTIGUOUS
                        ? 1
                        : recipe.integers.front();
  const Shape part = is_struct ? Shape{} : shape_of(recipe.types.front());
  const BlockAt block_at = [&](int at) { return block_of(recipe, part.extent(), at); };
  Shape shape = shape_from(count, block_at);
  if (recipe.combiner == MPI_COMBINER_RESIZED)
    set_bounds(shape, recipe.addresses[0], recipe.addresses[1]);

  std::vector<Block> blocks;
  MPI_Datatype strided = MPI_DATATYPE_NULL, made = MPI_DATATYPE_NULL;
  if (!is_struct && shape.pieces == 1 && recipe_of(recipe.types.front()) == nullptr) {
    blocks = {{shape.first, static_cast<int>(shape.size / part.size), recipe.types.front()}};
    if (shape.is_dense() && shape.first == 0 && shape.lower == 0)
      PMPI_Type_contiguous(blocks.front().length, blocks.front().type, &made);
  } else if (count > 1 &&
             (recipe.combiner == MPI_COMBINER_VECTOR || recipe.combiner == MPI_COMBINER_HVECTOR)) {
    const Block second = block_at(1);
    PMPI_Type_create_hvector(count, second.length, second.offset, second.type, &strided);
    blocks = {{0, 1, strided}};
  } else {
    for (int at = 0; at < count; ++at) blocks.push_back(block_at(at));
    // The recipe's type must live as long as the new one.
    if (count == 0 && !is_struct) blocks = {{0, 0, recipe.types.front()}};
  }
  if (made == MPI_DATATYPE_NULL) made = wrap(blocks, shape);
  if (strided != MPI_DATATYPE_NULL) PMPI_Type_free(&strided);
  note_derived(made, shape, std::move(recipe));
  return made;
}

/// SMPI's copy keeps the attributes, and that of a predefined type can still be reduced.
void note_copy(MPI_Datatype copy, MPI_Datatype original) {
  note_derived(copy, shape_of(original), {MPI_COMBINER_DUP, {}, {}, {original}});
}

}  // namespace

bool creates_type(std::string_view name) { return constructors.contains(name); }

/// SMPI's own constructor checks the arguments.
int create_type(Calls& /*calls*/, const Function& function, Arguments& call) {
  const Constructor& constructor = constructors.at(function.name);
  // Only SMPI asks that the elements of a subarray be committed.
  if (auto* part = as<MPI_Datatype>(call.words[5]); constructor.combiner == MPI_COMBINER_SUBARRAY)
    PMPI_Type_commit(&part);
  if (const int status = function.call(call.words); status != MPI_SUCCESS) return status;
  MPI_Datatype& made = *as<MPI_Datatype*>(call.words[constructor.parameters.size()]);
  if (constructor.combiner == MPI_COMBINER_DUP) {
    note_copy(made, as<MPI_Datatype>(call.words[0]));
  } else {
    PMPI_Type_free(&made);
    made = build(read_recipe(constructor, call.words));
  }
  return MPI_SUCCESS;
}

int get_true_extent(Calls& /*calls*/, const Function& function, Arguments& call) {
  if (const int status = function.call(call.words); status != MPI_SUCCESS) return status;
  const Shape shape = shape_of(as<MPI_Datatype>(call.words[0]));
  *as<MPI_Aint*>(call.words[1]) = shape.first;
  *as<MPI_Aint*>(call.words[2]) = shape.end - shape.first;
  return MPI_SUCCESS;
}

int get_envelope(Calls& /*calls*/, const Function& function, Arguments& call) {
  const Recipe* const recipe = recipe_of(as<MPI_Datatype>(call.words[0]));
  if (recipe == nullptr) return function.call(call.words);
  *as<int*>(call.words[1]) = static_cast<int>(recipe->integers.size());
  *as<int*>(call.words[2]) = static_cast<int>(recipe->addresses.size());
  *as<int*>(call.words[3]) = static_cast<int>(recipe->types.size());
  *as<int*>(call.words[4]) = recipe->combiner;
  return MPI_SUCCESS;
}

/// The program frees each derived type that it gets, so it gets a copy.
int get_contents(Calls& /*calls*/, const Function& function, Arguments& call) {
  const Words& words = call.words;
  const Recipe* const recipe = recipe_of(as<MPI_Datatype>(words[0]));
  if (recipe == nullptr) return function.call(words);
  if (std::ssize(recipe->integers) > words[1] || std::ssize(recipe->addresses) > words[2] ||
      std::ssize(recipe->types) > words[3])
    throw Refusal{"is given too little room", "take the lengths from MPI_Type_get_envelope"};
  std::ranges::copy(recipe->integers, as<int*>(words[4]));
  std::ranges::copy(recipe->addresses, as<MPI_Aint*>(words[5]));
  std::ranges::transform(recipe->types, as<MPI_Datatype*>(words[6]), [](MPI_Datatype type) {
    return recipe_of(type) != nullptr ? build(*recipe_of(type)) : type;
  });
  return MPI_SUCCESS;
}

}  // namespace loopcast::engine::smpi
