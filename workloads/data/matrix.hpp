// The pattern of a sparse matrix, from a Matrix Market file or a generator.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/params.hpp"

namespace loopcast {

/// Compressed rows, counted from 0. Each row's columns rise, and none is repeated.
struct SparsePattern {
  std::int64_t columns = 0;
  std::vector<std::int64_t> row_starts{0};
  std::vector<std::int64_t> column_indices;
};

/// Coordinate format, with any field. A symmetric matrix gets both its triangles.
SparsePattern read_matrix_market(std::string_view text, const std::string& file);

/// Values that the workload gives to one of the program's arrays.
struct GivenValues {
  Location where;
  std::shared_ptr<const std::vector<std::int64_t>> values;
};

/// Reads a workload's `matrix`: sets the parameters that it names, and returns the arrays by name.
std::map<std::string, GivenValues> bind_matrix(const Document& matrix, std::uint64_t seed,
                                               Params& params);

}  // namespace loopcast
