#include "workloads/build/mpi_interface.hpp"

#include "common/text.hpp"

namespace loopcast::build {

std::vector<MpiParameter> parameters_of(const MpiFunction& function) {
  std::vector<MpiParameter> parameters;
  for (const std::string_view piece : split(function.parameters, ',')) {
    const std::string_view whole = trim(piece);
    if (whole == "void" || whole.empty()) continue;
    const std::size_t end = std::min(whole.find('['), whole.size());
    const std::size_t start = whole.find_last_of(" *", end - 1) + 1;  // 0 if it has only a type.
    if (start == 0 || start == end) {
      parameters.push_back({std::string(whole), "argument" + std::to_string(parameters.size())});
    } else {
      parameters.push_back({std::string(whole.substr(0, start)).append(whole.substr(end)),
                            std::string(whole.substr(start, end - start))});
    }
  }
  return parameters;
}

std::span<const MpiFunction> mpi_functions() {
  static constexpr MpiFunction table_rows[] = {
#define X(name, parameters) {#name, parameters},
#include <mpi_functions.inc>
#undef X
  };
  return table_rows;
}

std::span<const MpiConstant> mpi_constants() {
  static constexpr MpiConstant table_rows[] = {
#define X(name, value) {#name, value},
#include <mpi_constants.inc>
#undef X
      {"MPI_GRAPH", 1}, {"MPI_CART", 2}, {"MPI_DIST_GRAPH", 3}};
  return table_rows;
}

std::span<const MpiHandle> mpi_handles() {
  using enum probes::HandleKind;
  static const std::vector<MpiHandle> all = [] {
#define X(kind, name) {#name, kind},
    std::vector<MpiHandle> handles{LOOPCAST_MPI_HANDLES(X)};
#undef X
    for (int number = 0; MpiHandle& handle : handles) handle.number = ++number;
    handles.insert(handles.end(), {{"MPI_COMM_NULL", Comm},
                                   {"MPI_DATATYPE_NULL", Datatype},
                                   {"MPI_ERRHANDLER_NULL", Errhandler},
                                   {"MPI_FILE_NULL", File},
                                   {"MPI_GROUP_NULL", Group},
                                   {"MPI_INFO_NULL", Info},
                                   {"MPI_MESSAGE_NULL", Message},
                                   {"MPI_OP_NULL", Op},
                                   {"MPI_REQUEST_NULL", Request},
                                   {"MPI_WIN_NULL", Win}});
    return handles;
  }();
  return all;
}

}  // namespace loopcast::build
