#include "common/channel.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "common/quantity.hpp"

namespace loopcast {
namespace {

struct Header {
  std::int64_t rank;
  std::uint64_t size;
};

}  // namespace

void Channel::send(const Message& message) {
  const Header header{message.rank, message.bytes.size()};
  outgoing_.append(reinterpret_cast<const char*>(&header), sizeof header);
  outgoing_ += message.bytes;
  flush();
}

bool Channel::flush() {
  while (!outgoing_.empty()) {
    const long sent =
        ::send(number(), outgoing_.data(), outgoing_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent < 0 && (errno == EAGAIN || errno == EINTR)) return false;
    outgoing_.erase(0, sent < 0 ? std::string::npos : sent);
  }
  return true;
}

std::vector<Message> Channel::receive(double wait_s) {
  pollfd watched{number(), static_cast<short>(flush() ? POLLIN : POLLIN | POLLOUT), 0};
  const timespec wait{static_cast<time_t>(wait_s), std::lround(std::fmod(wait_s, 1) * 999e6)};
  if (ppoll(&watched, 1, &wait, nullptr) <= 0 || watched.revents == POLLOUT) return {};
  if (socket_.read_some(incoming_) <= 0) socket_.close();

  std::vector<Message> messages;
  std::size_t start = 0;
  for (Header header{}; incoming_.size() - start >= sizeof header;) {
    std::memcpy(&header, &incoming_[start], sizeof header);
    if (incoming_.size() - start - sizeof header < header.size) break;
    messages.push_back({static_cast<std::int32_t>(header.rank),
                        incoming_.substr(start + sizeof header, header.size)});
    start += sizeof header + header.size;
  }
  incoming_.erase(0, start);
  return messages;
}

int copies_started() {
  // Slurm's comes last: mpirun inside a job runs its daemons as a step of their own.
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* text = std::getenv(variable))
      return static_cast<int>(parse_integer(text).value_or(1));
  }
  return 1;
}

}  // namespace loopcast
