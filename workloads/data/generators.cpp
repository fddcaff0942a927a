#include "workloads/data/generators.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "common/limits.hpp"
#include "common/suggest.hpp"

namespace loopcast {
namespace {

using Values = std::vector<std::int64_t>;

/// Keeps first + step * index from overflowing.
constexpr std::int64_t largest_argument = std::int64_t{1} << 34;

struct Generator {
  std::string_view name;
  std::string_view form;
  std::size_t argument_count;
  bool takes_range;
  void (*fill)(Values& values, const Values& arguments, RandomStream& random);
};

void fill_identity(Values& values, const Values&, RandomStream&) {
  std::iota(values.begin(), values.end(), 0);
}

void fill_permutation(Values& values, const Values& arguments, RandomStream& random) {
  fill_identity(values, arguments, random);
  for (auto last = std::ssize(values) - 1; last > 0; --last)
    std::swap(values[last], values[random.between(0, last)]);
}

void fill_constant(Values& values, const Values& arguments, RandomStream&) {
  std::fill(values.begin(), values.end(), arguments[0]);
}

void fill_linear(Values& values, const Values& arguments, RandomStream&) {
  for (std::int64_t index = 0; index < std::ssize(values); ++index)
    values[index] = arguments[0] + arguments[1] * index;
}

void fill_random(Values& values, const Values& arguments, RandomStream& random) {
  for (std::int64_t& value : values) value = random.between(arguments[0], arguments[1]);
}

void fill_sorted(Values& values, const Values& arguments, RandomStream& random) {
  fill_random(values, arguments, random);
  std::sort(values.begin(), values.end());
}

constexpr std::array<Generator, 6> generators{{
    {"identity", "identity", 0, false, fill_identity},
    {"permutation", "permutation", 0, false, fill_permutation},
    {"constant", "{constant: VALUE}", 1, false, fill_constant},
    {"linear", "{linear: [FIRST, STEP]}", 2, false, fill_linear},
    {"random", "{random: [LEAST, MOST]}", 2, true, fill_random},
    {"sorted", "{sorted: [LEAST, MOST]}", 2, true, fill_sorted},
}};

Values integers(const Document& node, const Params& params, std::int64_t largest) {
  if (node.kind != Document::Kind::List) return {params.integer(node, -largest, largest)};
  Values values;
  for (const Document& item : node.items) values.push_back(params.integer(item, -largest, largest));
  return values;
}

}  // namespace

std::vector<std::string_view> generator_names() { return names_of(generators); }

RandomStream::RandomStream(std::uint64_t seed, std::string_view name) : state_(seed) {
  for (const char character : name) state_ = next() ^ static_cast<unsigned char>(character);
}

std::uint64_t RandomStream::next() {
  std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
  mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
  return mixed ^ (mixed >> 31);
}

// Ranges are below 2^36, so the bias of the remainder is below 2^-28.
std::int64_t RandomStream::between(std::int64_t least, std::int64_t most) {
  return least + static_cast<std::int64_t>(next() % static_cast<std::uint64_t>(most - least + 1));
}

Values generate_values(const Document& description, std::int64_t count, const Params& params,
                       RandomStream random) {
  if (description.kind == Document::Kind::List) return integers(description, params, INT64_MAX);
  const bool has_arguments = description.kind == Document::Kind::Map;
  if (has_arguments && description.items.size() != 1) {
    throw Error(description.where, "`values` takes one generator",
                "for example: {random: [0, n - 1]}");
  }
  const Generator& generator =
      find_named(generators, has_arguments ? description.items[0].key : description.as_text(),
                 "generator", description.where);
  const Values arguments =
      has_arguments ? integers(description.items[0], params, largest_argument) : Values{};
  if (arguments.size() != generator.argument_count) {
    throw Error(description.where,
                fmt::format("'{}' takes {} numbers", generator.name, generator.argument_count),
                fmt::format("write `values: {}`", generator.form));
  }
  if (generator.takes_range && count > 0 && arguments[0] > arguments[1]) {
    throw Error(description.where,
                fmt::format("the range from {} to {} is empty", arguments[0], arguments[1]),
                fmt::format("write `values: {}`", generator.form));
  }
  limits::array_values.check(static_cast<double>(count), description.where, "the array",
                             "make it smaller");
  Values values(count);
  generator.fill(values, arguments, random);
  return values;
}

}  // namespace loopcast
