// Whole messages over a socket, between loopcast and the MPI launcher that started it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/file_descriptor.hpp"

namespace loopcast {

/// Holds the number of the socket that the launcher leaves open for loopcast.
constexpr const char* channel_variable = "LOOPCAST_CHANNEL";

/// How many copies of this program mpirun or srun says that it started; 1 if neither says.
int copies_started();

struct Message {
  std::int32_t rank = 0;  ///< Where it goes to, or comes from.
  std::string bytes;      ///< Empty to say that the rank's loopcast has ended.
};

/// One end of the socket between loopcast and `loopcast-mpi`, the launcher that relays a sweep's
/// messages between MPI ranks. The launcher makes the socket, and each process wraps its own end.
///
/// Sending never blocks, so the owner must keep calling `receive` or `flush` until all that it has
/// sent is gone. `receive` returns only complete messages, and keeps a partial one for the next
/// call. It is also `receive` that notices when the other end has closed.
class Channel {
 public:
  explicit Channel(FileDescriptor socket) : socket_(std::move(socket)) {}

  int number() const { return socket_.number(); }
  /// False once the other end has been seen to close.
  bool is_open() const { return socket_.is_open(); }

  /// Never waits: what does not fit in the socket is left for `flush`.
  void send(const Message& message);
  /// Sends what fits, and returns whether that was all.
  bool flush();
  /// The messages that have come whole. Waits up to `wait_s` for the socket to have news or room.
  std::vector<Message> receive(double wait_s = 0);

 private:
  FileDescriptor socket_;
  std::string incoming_;
  std::string outgoing_;
};

}  // namespace loopcast
