#include "sim/engine/smpi/staging.hpp"

#include <algorithm>
#include <map>

#include "sim/engine/smpi/datatypes.hpp"

namespace loopcast::engine::smpi {
namespace {

enum class Parts {
  One,
  Alike,   ///< One for each rank, with one count.
  Varied,  ///< One for each rank, with arrays of counts and places.
};

/// The arguments that describe what is sent or received: a buffer, counts, and a type.
struct Side {
  int buffer = 0;  ///< Its number among the parameters.
  Parts parts = Parts::One;
  bool only_at_root = false;

  int type() const { return buffer + (parts == Parts::Varied ? 3 : 2); }
};

/// The communicator is the last parameter, and a root comes before it.
struct Collective {
  Side sent, received;
};

const std::map<std::string_view, Collective> collectives{
    {"MPI_Bcast", {{0, Parts::One, true}, {0, Parts::One}}},
    {"MPI_Gather", {{0, Parts::One}, {3, Parts::Alike, true}}},
    {"MPI_Scatter", {{0, Parts::Alike, true}, {3, Parts::One}}},
    {"MPI_Allgather", {{0, Parts::One}, {3, Parts::Alike}}},
    {"MPI_Allgatherv", {{0, Parts::One}, {3, Parts::Varied}}},
    {"MPI_Alltoall", {{0, Parts::Alike}, {3, Parts::Alike}}},
    {"MPI_Alltoallv", {{0, Parts::Varied}, {4, Parts::Varied}}}};

/// The bytes of one side, part after part.
class Stage {
 public:
  Stage(const Side& side, const Words& words, int ranks)
      : side_(side), type_(as<MPI_Datatype>(words[side.type()])) {
    const Shape shape = shape_of(type_);
    const bool varies = side.parts == Parts::Varied;
    std::uint64_t total = 0;
    for (int part = 0; part < (side.parts == Parts::One ? 1 : ranks); ++part) {
      const long count = varies ? as<int*>(words[side.buffer + 1])[part] : words[side.buffer + 1];
      if (count < 0) throw Refusal{"is given a negative count", "check its arguments"};
      const long place = varies ? as<int*>(words[side.buffer + 2])[part] : count * part;
      const long buffer = words[side.buffer];
      const long address = (buffer == probes::bottom ? 0 : buffer) + place * shape.extent();
      addresses_.push_back(address == 0 ? buffer : address);
      counts_.push_back(static_cast<int>(count));
      places_.push_back(as_count(total));
      sizes_.push_back(as_count(count * shape.size));
      total += sizes_.back();
    }
    bytes_.resize(as_count(total) + 1);  // An empty buffer still needs an address.
  }

  /// From the program's buffer or to it. Returns MPI's status.
  int copy(bool from_program) {
    for (std::size_t part = 0; part < counts_.size(); ++part) {
      const std::span<char> own = std::span(bytes_).subspan(places_[part], sizes_[part]);
      void* const data = as<void*>(addresses_[part]);
      const int status = from_program ? pack(data, counts_[part], type_, own)
                                      : unpack(own, data, counts_[part], type_);
      if (status != MPI_SUCCESS) return status;
    }
    return MPI_SUCCESS;
  }

  void put_into(Words& words) const {
    const bool varies = side_.parts == Parts::Varied;
    words[side_.buffer] = word_of(bytes_.data());
    words[side_.buffer + 1] = varies ? word_of(sizes_.data()) : sizes_.front();
    if (varies) words[side_.buffer + 2] = word_of(places_.data());
    words[side_.type()] = word_of(MPI_BYTE);
  }

 private:
  Side side_;
  MPI_Datatype type_;
  std::vector<long> addresses_;
  std::vector<int> counts_, places_, sizes_;
  std::vector<char> bytes_;
};

}  // namespace

bool is_staged_collective(std::string_view name) { return collectives.contains(name); }

/// SMPI's own function reports whatever is wrong with the arguments.
int stage_collective(Calls& /*calls*/, const Function& function, Arguments& call) {
  const Words& words = call.words;
  const std::size_t last = function.parameters.size() - 1;
  int rank = 0, ranks = 0;
  if (PMPI_Comm_rank(as<MPI_Comm>(words[last]), &rank) != MPI_SUCCESS) return function.call(words);
  PMPI_Comm_size(as<MPI_Comm>(words[last]), &ranks);
  const Collective& collective = collectives.at(function.name);
  std::vector<Side> sides;
  for (const Side& side : {collective.sent, collective.received}) {
    if ((!side.only_at_root || rank == words[last - 1]) && words[side.buffer] != probes::in_place)
      sides.push_back(side);
  }
  const auto type_of = [&](const Side& side) { return as<MPI_Datatype>(words[side.type()]); };
  const auto is_plain = [&](const Side& side) {
    return recipe_of(type_of(side)) == nullptr && type_of(side) == type_of(sides.front());
  };
  if (std::ranges::all_of(sides, is_plain) ||
      std::ranges::count(sides, MPI_DATATYPE_NULL, type_of) > 0)
    return function.call(words);

  // What is received is packed too, since it may hold the rank's own part.
  if (sides.size() == 2 && sides.front().buffer == sides.back().buffer) sides.pop_back();
  std::vector<Stage> stages;
  stages.reserve(sides.size());
  Words staged = words;
  for (const Side& side : sides) {
    if (stages.emplace_back(side, words, ranks).copy(true) != MPI_SUCCESS)
      return function.call(words);
    stages.back().put_into(staged);
  }
  const int status = function.call(staged);
  const bool receives = sides.back().buffer == collective.received.buffer;
  return status == MPI_SUCCESS && receives ? stages.back().copy(false) : status;
}

int exchange_in_place(Calls& /*calls*/, const Function& function, Arguments& call) {
  const Words& words = call.words;
  const auto count = static_cast<int>(words[1]);
  auto* const type = as<MPI_Datatype>(words[2]);
  if (count < 0 || type == MPI_DATATYPE_NULL) return function.call(words);
  std::vector<char> sent(as_count(layout_of(type, count).bytes));
  if (pack(as<void*>(words[0]), count, type, sent) != MPI_SUCCESS) return function.call(words);
  return MPI_Sendrecv(sent.data(), static_cast<int>(sent.size()), MPI_BYTE,
                      static_cast<int>(words[3]), static_cast<int>(words[4]), as<void*>(words[0]),
                      count, type, static_cast<int>(words[5]), static_cast<int>(words[6]),
                      as<MPI_Comm>(words[7]), as<MPI_Status*>(words[8]));
}

}  // namespace loopcast::engine::smpi
