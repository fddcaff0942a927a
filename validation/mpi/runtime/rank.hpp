// One rank of a native run: its arrays, its schedules and its exchanges.
#pragma once

#include <deque>
#include <optional>

#include "models/distribution/schedule.hpp"
#include "validation/mpi/runtime/post.hpp"

namespace loopcast::mpi {

/// Where the program has an array.
struct Binding {
  char* local = nullptr;
  char* whole = nullptr;
};

/// Lasts for one repetition of the timed part.
class Rank {
 public:
  Rank(const distribution::Communication& communication, int rank,
       const std::vector<Binding>& arrays)
      : inspector(communication, rank),
        tally(rank, communication.nests),
        communication_(communication),
        rank_(rank),
        arrays_(arrays),
        exchanges_(communication.exchanges.size()),
        inspections_(communication.nests) {
    for (int array = 0; array < std::ssize(arrays); ++array) {
      const distribution::Layout& layout = communication.arrays[array].layout;
      distribution::IndexSet& places = own_places_.emplace_back();
      for (const distribution::Piece& piece : layout.owned(rank).pieces()) {
        for (Index element = piece.first; element < piece.end; ++element) {
          const Index place = inspector.array(array).place(layout.locate(element));
          places.append({place, place + 1});
        }
      }
    }
  }

  /// Moves each rank's part out of rank 0's whole array, or back. Rank 0 stands for the host.
  void deal(int array, bool inward, bool counted) {
    const distribution::ArrayShape& shape = communication_.arrays[array];
    std::vector<char> part;
    const auto carry = [&](int peer, bool sends) {
      Scattered all;
      all.add(part.data(), std::ssize(part));
      if (sends) MPI_Send(MPI_BOTTOM, 1, all.type(), peer, distributed::Host, MPI_COMM_WORLD);
      if (!sends)
        MPI_Recv(MPI_BOTTOM, 1, all.type(), peer, distributed::Host, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    };
    for (int other = rank_; other < (rank_ == 0 ? communication_.ranks : rank_ + 1); ++other) {
      const distribution::IndexSet elements = shape.layout.owned(other);
      if (elements.empty()) continue;
      part.resize(elements.size() * shape.element_bytes);
      const bool is_host = rank_ == 0;
      const bool is_owner = rank_ == other;
      if (inward && is_host) elements.pack(arrays_[array].whole, part.data(), shape.element_bytes);
      if (!inward && is_owner)
        own_places_[array].pack(arrays_[array].local, part.data(), shape.element_bytes);
      if (other != 0) carry(is_host ? other : 0, is_host == inward);
      if (inward && is_owner)
        own_places_[array].unpack(part.data(), arrays_[array].local, shape.element_bytes);
      if (!inward && is_host)
        elements.unpack(part.data(), arrays_[array].whole, shape.element_bytes);
      if (counted && is_owner) tally.sent(distributed::Host, 0, static_cast<double>(part.size()));
    }
  }

  void inspected(int nest) {
    const auto& exchange =
        *std::ranges::find(communication_.exchanges, nest, &distribution::Exchange::nest);
    inspections_[nest] = inspector.finish(exchange.form);
    for (std::size_t at = 0; at < exchanges_.size(); ++at) {
      const distribution::Exchange& each = communication_.exchanges[at];
      if (each.nest == nest && !each.inspected.empty()) exchanges_[at].reset();
    }
  }

  void enter(int nest) {
    if (rank_ == 0) tally.count(Ledger::Executions, 1);
    for (std::size_t at = 0; at < exchanges_.size(); ++at) {
      if (communication_.exchanges[at].nest != nest || !exchanges_[at]) continue;
      tally.count(Ledger::RemoteReads, static_cast<double>(exchanges_[at]->needs.remote_reads));
      tally.count(Ledger::RemoteAssignments,
                  static_cast<double>(exchanges_[at]->needs.remote_assignments));
    }
  }

  void start(int index) {
    const distribution::Exchange& exchange = communication_.exchanges[index];
    arguments.resize(exchange.arguments);
    std::optional<Ready>& ready = exchanges_[index];
    if (!ready || ready->arguments != arguments) prepare(exchange, ready.emplace());
    auto memory = ready->memory.begin();
    for (const distribution::Transfer& transfer : ready->schedule.receives) {
      MPI_Irecv(MPI_BOTTOM, 1, memory++->type(), transfer.peer, distributed::Data, MPI_COMM_WORLD,
                &ready->requests.emplace_back());
    }
    for (const distribution::Transfer& transfer : ready->schedule.sends) {
      tally.sent(distributed::Data, transfer.peer, memory->bytes);
      MPI_Isend(MPI_BOTTOM, 1, memory++->type(), transfer.peer, distributed::Data, MPI_COMM_WORLD,
                &ready->requests.emplace_back());
    }
    tally.charge(distributed::Communicate);
  }

  void finish(int index) {
    Ready& ready = *exchanges_[index];
    for (std::size_t left = ready.requests.size(); left > 0; --left) {
      int done = 0;
      MPI_Waitany(static_cast<int>(ready.requests.size()), ready.requests.data(), &done,
                  MPI_STATUS_IGNORE);
      const double waited_s = tally.charge(distributed::Wait);
      if (done >= std::ssize(ready.schedule.receives)) continue;
      const distribution::Transfer& transfer = ready.schedule.receives[done];
      tally.received(transfer.peer);
      for (const auto& part : transfer.parts) {
        const auto bytes =
            static_cast<double>(ready.needs.requests.at({transfer.peer, part.array}).size() *
                                communication_.arrays[part.array].element_bytes);
        tally.add_pair(part.array, transfer.peer, bytes,
                       waited_s * bytes / ready.memory[done].bytes);
      }
    }
    ready.requests.clear();
  }

  char* address(Index array, Index place) const {
    return arrays_[array].local + place * communication_.arrays[array].element_bytes;
  }

  distribution::Inspector inspector;
  Tally tally;
  std::vector<Index> arguments;

 private:
  /// An exchange whose schedule is built.
  struct Ready {
    std::vector<Index> arguments;
    distribution::Needs needs;
    distribution::Schedule schedule;
    std::deque<Scattered> memory;  ///< By receive, and then by send.
    std::vector<MPI_Request> requests;
  };

  /// Compiled code needs no messages to know what the others need.
  distribution::Requests work_out_requests(const distribution::Exchange& exchange) const {
    distribution::Requests served;
    for (int other = 0; other < communication_.ranks; ++other) {
      if (other == rank_) continue;
      for (auto& [key, offsets] : find_needs(communication_, exchange, arguments, other).requests) {
        if (key.first == rank_) served[{other, key.second}] = std::move(offsets);
      }
    }
    return served;
  }

  distribution::Requests swap_requests(const distribution::Requests& wanted) {
    const int width = (communication_.ranks + 7) / 8;
    std::vector<char> bitmaps(static_cast<std::size_t>(width) * communication_.ranks);
    const auto asks = [&](int asker, int owner) {
      return (bitmaps[asker * width + owner / 8] >> owner % 8 & 1) != 0;
    };
    for (const auto& [key, offsets] : wanted) {
      char& byte = bitmaps[rank_ * width + key.first / 8];
      byte = static_cast<char>(byte | 1 << key.first % 8);
    }
    run_collective(rounds_of(communication_, Collective::AllGather, rank_), communication_.ranks,
                   bitmaps.data(), width, distributed::Inspector, tally);
    constexpr int tag = distributed::PurposeCount;
    std::deque<std::vector<Index>> letters;
    std::vector<MPI_Request> requests;
    for (int owner = 0; owner < communication_.ranks; ++owner) {
      if (!asks(rank_, owner)) continue;
      const auto& words = letters.emplace_back(encode_requests(wanted, owner));
      tally.sent(distributed::Inspector, owner, static_cast<double>(words.size() * sizeof(Index)));
      MPI_Isend(words.data(), static_cast<int>(words.size()), MPI_INT64_T, owner, tag,
                MPI_COMM_WORLD, &requests.emplace_back());
    }
    distribution::Requests served;
    for (int asker = 0; asker < communication_.ranks; ++asker) {
      if (!asks(asker, rank_)) continue;
      MPI_Status status;
      int count = 0;
      MPI_Probe(asker, tag, MPI_COMM_WORLD, &status);
      MPI_Get_count(&status, MPI_INT64_T, &count);
      std::vector<Index> words(count);
      MPI_Recv(words.data(), count, MPI_INT64_T, asker, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      tally.charge(distributed::Schedule);
      tally.received(asker);
      decode_requests(words, asker, served);
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    return served;
  }

  void prepare(const distribution::Exchange& exchange, Ready& ready) {
    ready.arguments = arguments;
    ready.needs =
        find_needs(communication_, exchange, arguments, rank_, &inspections_[exchange.nest]);
    if (!exchange.compiled) tally.charge(distributed::Collect);
    const distribution::Requests& wanted = ready.needs.requests;
    ready.schedule =
        make_schedule(inspector, rank_, wanted,
                      exchange.compiled ? work_out_requests(exchange) : swap_requests(wanted));
    for (const auto* transfers : {&ready.schedule.receives, &ready.schedule.sends}) {
      for (const distribution::Transfer& transfer : *transfers) {
        Scattered& memory = ready.memory.emplace_back();
        for (const auto& [array, places] : transfer.parts) {
          for (const distribution::Piece& piece : places) {
            memory.add(address(array, piece.first),
                       piece.size() * communication_.arrays[array].element_bytes);
          }
        }
        memory.type();
      }
    }
    if (!exchange.compiled) tally.charge(distributed::Schedule);
  }

  const distribution::Communication& communication_;
  int rank_;
  const std::vector<Binding>& arrays_;
  std::vector<distribution::IndexSet> own_places_;  ///< By array.
  std::vector<std::optional<Ready>> exchanges_;
  std::vector<std::map<int, distribution::Needs>> inspections_;  ///< By nest: the latest.
};

}  // namespace loopcast::mpi
