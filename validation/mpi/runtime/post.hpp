// Messages and collectives over MPI, with the same rounds as the simulator plays.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "models/distribution/collectives.hpp"
#include "validation/mpi/runtime/tally.hpp"

namespace loopcast::mpi {

using distribution::Collective;
using distribution::Index;
using distribution::Reduction;

/// Stretches of memory as one derived datatype, to be used at MPI_BOTTOM.
class Scattered {
 public:
  Scattered() = default;
  Scattered(const Scattered&) = delete;
  Scattered& operator=(const Scattered&) = delete;
  ~Scattered() {
    if (type_ != MPI_DATATYPE_NULL) MPI_Type_free(&type_);
  }

  void add(const char* first, Index count) {
    constexpr Index longest = Index{1} << 30;  // MPI's lengths are ints.
    for (Index done = 0; done < count; done += longest) {
      MPI_Get_address(first + done, &addresses_.emplace_back());
      lengths_.push_back(static_cast<int>(std::min(count - done, longest)));
    }
    bytes += static_cast<double>(count);
  }

  MPI_Datatype type() {
    if (type_ != MPI_DATATYPE_NULL) return type_;
    MPI_Type_create_hindexed(static_cast<int>(lengths_.size()), lengths_.data(), addresses_.data(),
                             MPI_BYTE, &type_);
    MPI_Type_commit(&type_);
    return type_;
  }

  double bytes = 0;

 private:
  std::vector<int> lengths_;
  std::vector<MPI_Aint> addresses_;
  MPI_Datatype type_ = MPI_DATATYPE_NULL;
};

inline void combine(const Reduction& reduction, const char* from, char* into) {
  const MPI_Op operations[] = {MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX, MPI_BAND, MPI_BOR, MPI_BXOR};
  const MPI_Datatype types[3][4] = {{MPI_INT8_T, MPI_INT16_T, MPI_INT32_T, MPI_INT64_T},
                                    {MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T},
                                    {MPI_FLOAT, MPI_FLOAT, MPI_FLOAT, MPI_DOUBLE}};
  MPI_Reduce_local(
      from, into, static_cast<int>(reduction.count),
      types[static_cast<int>(reduction.number)][__builtin_ctzll(reduction.element_bytes)],
      operations[static_cast<int>(reduction.operation)]);
}

/// `buffer` has one block of `bytes`, or for an allgather one for each rank.
inline void run_collective(const std::vector<distribution::Round>& rounds, int ranks, char* buffer,
                           Index bytes, Purpose purpose, Tally& tally,
                           const Reduction* reduction = nullptr) {
  const bool inspects = purpose == distributed::Inspector;
  for (const distribution::Round& round : rounds) {
    const auto size = static_cast<int>(bytes * round.blocks);
    std::vector<char> out(size);
    std::vector<char> in(size);
    const auto block = [&](int first, int at) { return buffer + (first + at) % ranks * bytes; };
    for (int at = 0; at < round.blocks; ++at) {
      std::memcpy(&out[at * bytes], block(round.first_sent, at), bytes);
    }
    if (round.to >= 0) tally.sent(purpose, round.to, size);
    MPI_Sendrecv(out.data(), size, MPI_BYTE, round.to < 0 ? MPI_PROC_NULL : round.to, purpose,
                 in.data(), size, MPI_BYTE, round.from < 0 ? MPI_PROC_NULL : round.from, purpose,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    tally.charge(inspects ? distributed::Schedule : distributed::Wait);
    if (round.from < 0) continue;
    tally.received(round.from);
    if (round.combines) combine(*reduction, in.data(), buffer);
    for (int at = 0; !round.combines && at < round.blocks; ++at) {
      std::memcpy(block(round.first_received, at), &in[at * bytes], bytes);
    }
  }
}

}  // namespace loopcast::mpi
