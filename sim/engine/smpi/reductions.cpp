#include "sim/engine/smpi/reductions.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "sim/engine/smpi/datatypes.hpp"

// SMPI's library exports this, but installs no header for it. Unlike MPI_Sendrecv, it takes a tag
// that no receive of the program's can match.
// NOLINTBEGIN(readability-identifier-naming)
namespace simgrid::smpi {
class Request {
 public:
  static void sendrecv(const void* from, int sent, MPI_Datatype sent_type, int to, int sent_tag,
                       void* into, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
                       MPI_Status* status);
};
}  // namespace simgrid::smpi
// NOLINTEND(readability-identifier-naming)

namespace loopcast::engine::smpi {
namespace {

constexpr int scan_tag = -888;

/// All start with the same five parameters.
constexpr std::array<std::string_view, 12> reductions{
    "MPI_Reduce",  "MPI_Allreduce",       "MPI_Scan",
    "MPI_Exscan",  "MPI_Reduce_scatter",  "MPI_Reduce_scatter_block",
    "MPI_Ireduce", "MPI_Iallreduce",      "MPI_Iscan",
    "MPI_Iexscan", "MPI_Ireduce_scatter", "MPI_Ireduce_scatter_block"};

struct Reduction {
  const void* from;
  void* to;
  MPI_Datatype type;
  MPI_Op operation;
  MPI_Comm comm;
  int rank = 0, ranks = 0;

  /// An empty one still has an address.
  std::vector<char> room(long count) const {
    return std::vector<char>(count * shape_of(type).extent() + 1);
  }
  /// It leaves the gaps in `target` alone.
  void copy(const void* source, void* target, int count) const {
    simgrid::smpi::Request::sendrecv(source, count, type, rank, scan_tag, target, count, type, rank,
                                     scan_tag, comm, MPI_STATUS_IGNORE);
  }
};

/// By recursive doubling, as in MPICH. SMPI's sends to all later ranks, and loses the order.
int scan(const Reduction& own, int count, bool is_inclusive) {
  std::vector<char> partial = own.room(count), received = own.room(count);
  own.copy(own.from, partial.data(), count);
  const auto combine = [&](const void* left, void* right) {
    return MPI_Reduce_local(left, right, count, own.type, own.operation);
  };
  if (const int status =
          MPI_Reduce_local(received.data(), partial.data(), 0, own.type, own.operation);
      status != MPI_SUCCESS)
    return status;
  if (is_inclusive) own.copy(partial.data(), own.to, count);
  bool has_result = is_inclusive;
  for (int distance = 1; distance < own.ranks; distance *= 2) {
    const int partner = own.rank ^ distance;
    if (partner >= own.ranks) continue;
    simgrid::smpi::Request::sendrecv(partial.data(), count, own.type, partner, scan_tag,
                                     received.data(), count, own.type, partner, scan_tag, own.comm,
                                     MPI_STATUS_IGNORE);
    if (partner > own.rank) {
      combine(partial.data(), received.data());
      partial.swap(received);
      continue;
    }
    combine(received.data(), partial.data());
    if (std::exchange(has_result, true)) {
      combine(received.data(), own.to);
    } else {
      own.copy(received.data(), own.to, count);
    }
  }
  return MPI_SUCCESS;
}

int reduce_then_scatter(const Reduction& own, const std::vector<int>& counts) {
  std::vector<int> places(own.ranks);
  std::exclusive_scan(counts.begin(), counts.end(), places.begin(), 0);
  const int total = places.back() + counts.back();
  std::vector<char> all = own.room(own.rank == 0 ? total : 0);
  const int status = MPI_Reduce(own.from, all.data(), total, own.type, own.operation, 0, own.comm);
  return status != MPI_SUCCESS ? status
                               : MPI_Scatterv(all.data(), counts.data(), places.data(), own.type,
                                              own.to, counts[own.rank], own.type, 0, own.comm);
}

}  // namespace

bool is_reduction(std::string_view name) { return std::ranges::count(reductions, name) > 0; }

int reduce_or_refuse(Calls& /*calls*/, const Function& function, Arguments& call) {
  const Words& words = call.words;
  const std::string_view name = function.name;
  Reduction own{
      as<void*>(words[words[0] == probes::in_place ? 1 : 0]), as<void*>(words[1]),
      as<MPI_Datatype>(words[3]), as<MPI_Op>(words[4]),
      as<MPI_Comm>(words[name.ends_with("_Reduce") || name.ends_with("_Ireduce") ? 6 : 5])};
  if (own.type == MPI_DATATYPE_NULL || own.operation == MPI_OP_NULL || own.comm == MPI_COMM_NULL ||
      words[2] < 0)
    return function.call(words);
  PMPI_Comm_rank(own.comm, &own.rank);
  PMPI_Comm_size(own.comm, &own.ranks);
  int commutes = 0;
  PMPI_Op_commutative(own.operation, &commutes);
  const bool is_plain = commutes != 0 && recipe_of(own.type) == nullptr;

  if (const Shape shape = shape_of(own.type);
      shape.lower != 0 || shape.first < 0 || shape.end > shape.extent())
    throw Refusal{
        "cannot be simulated on a datatype whose data do not lie between 0 and its extent",
        "reduce a plain copy of the data"};
  if (name.starts_with("MPI_I") && !is_plain)
    throw Refusal{"cannot be simulated on a derived datatype, or if the operation does not commute",
                  "use the blocking call"};
  if (name == "MPI_Iexscan" && own.operation != MPI_SUM)
    throw Refusal{"can be simulated only with MPI_SUM", "use the blocking call"};
  if (name == "MPI_Scan" || name == "MPI_Exscan")
    return scan(own, static_cast<int>(words[2]), name == "MPI_Scan");
  if (name == "MPI_Reduce_scatter" && !is_plain)
    return reduce_then_scatter(own, {as<int*>(words[2]), as<int*>(words[2]) + own.ranks});
  if (name == "MPI_Reduce_scatter_block" && !is_plain)
    return reduce_then_scatter(own, std::vector<int>(own.ranks, static_cast<int>(words[2])));
  return function.call(words);
}

}  // namespace loopcast::engine::smpi
