#include "workloads/data/matrix.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/limits.hpp"
#include "common/text_file.hpp"
#include "workloads/data/generators.hpp"
#include "workloads/keys.hpp"

namespace loopcast {
namespace {

using Values = std::vector<std::int64_t>;

std::int64_t size_from(const Document& size, const Params& params, std::int64_t times = 1) {
  const std::int64_t value = params.integer(size, 0, INT64_MAX);
  limits::array_values.check(static_cast<double>(value) * static_cast<double>(times), size.where,
                             "the matrix", "make it smaller");
  return value;
}

SparsePattern banded(const Document& shape, const Params& params) {
  shape.allow_keys(names_of(banded_matrix_keys));
  const std::int64_t rows = size_from(shape.require("rows"), params);
  const std::int64_t reach =
      size_from(shape.require("half_width"), params, std::max<std::int64_t>(2 * rows, 1));
  SparsePattern pattern{rows};
  for (std::int64_t row = 0; row < rows; ++row) {
    for (auto column = std::max<std::int64_t>(row - reach, 0);
         column <= std::min(row + reach, rows - 1); ++column) {
      pattern.column_indices.push_back(column);
    }
    pattern.row_starts.push_back(std::ssize(pattern.column_indices));
  }
  return pattern;
}

SparsePattern scattered(const Document& shape, const Params& params, RandomStream random) {
  shape.allow_keys(names_of(random_matrix_keys));
  const std::int64_t rows = size_from(shape.require("rows"), params);
  const Document* width = shape.find("columns");
  SparsePattern pattern{width != nullptr ? size_from(*width, params) : rows};
  const std::int64_t per_row =
      std::min(pattern.columns, size_from(shape.require("per_row"), params, rows));
  Values& chosen = pattern.column_indices;
  chosen.reserve(rows * per_row);
  std::vector<bool> taken(pattern.columns);
  for (std::int64_t row = 0; row < rows; ++row) {
    // Floyd's way of drawing distinct numbers (Bentley and Floyd, CACM 30(9), 1987).
    for (std::int64_t last = pattern.columns - per_row; last < pattern.columns; ++last) {
      const std::int64_t drawn = random.between(0, last);
      chosen.push_back(taken[drawn] ? last : drawn);
      taken[chosen.back()] = true;
    }
    std::sort(chosen.end() - per_row, chosen.end());
    std::for_each(chosen.end() - per_row, chosen.end(),
                  [&](std::int64_t column) { taken[column] = false; });
    pattern.row_starts.push_back(std::ssize(chosen));
  }
  return pattern;
}

SparsePattern pattern_of(const Document& matrix, std::uint64_t seed, const Params& params) {
  const Document* file = matrix.find("file");
  const Document* band = matrix.find("banded");
  const Document* random = matrix.find("random");
  if ((file != nullptr) + (band != nullptr) + (random != nullptr) != 1) {
    throw Error(matrix.where, "`matrix` needs one of `file`, `banded` and `random`",
                "for example: file: matrix.mtx");
  }
  if (file != nullptr)
    return read_matrix_market(read_text_file(file->as_path(), file->where), file->as_path());
  return band != nullptr ? banded(*band, params)
                         : scattered(*random, params, RandomStream(seed, "matrix"));
}

Values row_of_each_entry(const SparsePattern& pattern) {
  Values rows;
  for (std::int64_t row = 0; row + 1 < std::ssize(pattern.row_starts); ++row) {
    rows.resize(pattern.row_starts[row + 1], row);
  }
  return rows;
}

void bind_size(const Document* name, std::int64_t size, Params& params) {
  if (name == nullptr) return;
  const Document* given = params.find(name->as_text());
  if (given != nullptr && params.integer(*given) != size) {
    throw Error(given->where,
                fmt::format("{} is {} here, but the matrix has {} {}", name->text, given->text,
                            size, name->key),
                "leave it to the matrix, or give the two different names");
  }
  Document setting = Document::scalar(std::to_string(size), name->where);
  setting.key = name->text;
  if (given == nullptr) params.set(std::move(setting));
}

}  // namespace

std::map<std::string, GivenValues> bind_matrix(const Document& matrix, std::uint64_t seed,
                                               Params& params) {
  matrix.allow_keys(names_of(matrix_keys));
  SparsePattern pattern = pattern_of(matrix, seed, params);
  bind_size(matrix.find("rows"), std::ssize(pattern.row_starts) - 1, params);
  bind_size(matrix.find("columns"), pattern.columns, params);
  bind_size(matrix.find("nonzeros"), std::ssize(pattern.column_indices), params);

  std::map<std::string, GivenValues> arrays;
  const auto give = [&](const Document& name, Values values) {
    arrays[name.as_text()] = {name.where, std::make_shared<const Values>(std::move(values))};
  };
  if (const Document* name = matrix.find("row_indices")) give(*name, row_of_each_entry(pattern));
  if (const Document* name = matrix.find("row_starts")) give(*name, std::move(pattern.row_starts));
  if (const Document* name = matrix.find("column_indices"))
    give(*name, std::move(pattern.column_indices));
  return arrays;
}

}  // namespace loopcast
