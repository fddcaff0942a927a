// loopcast-mpi: starts loopcast on every rank, and carries messages between them.
//
// It is a program apart because SimGrid defines MPI's functions too, and because a process that
// has started MPI cannot safely fork for each point. Rank 0's loopcast hands out the points.
#include <fcntl.h>
#include <mpi.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <list>
#include <optional>

#include "common/channel.hpp"
#include "common/child.hpp"

namespace loopcast {
namespace {

/// So that a point can start an MPI program of its own.
void leave_mpi_environment() {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const bool launchers = text.starts_with("OMPI_") || text.starts_with("PMI");
    if (launchers && !text.starts_with("OMPI_ALLOW_")) {
      names.emplace_back(text.substr(0, text.find('=')));
    }
  }
  for (const std::string& name : names) unsetenv(name.c_str());
}

[[noreturn]] void become_loopcast(char** arguments, int socket) {
  leave_mpi_environment();
  fcntl(socket, F_SETFD, 0);
  setenv(channel_variable, std::to_string(socket).c_str(), 1);
  std::error_code ignored;
  std::string program =
      std::filesystem::read_symlink("/proc/self/exe", ignored).replace_filename("loopcast");
  arguments[0] = program.data();
  execv(program.c_str(), arguments);
  std::fprintf(stderr, "error: cannot start %s: %s\n  keep it beside loopcast-mpi\n",
               program.c_str(), last_system_error().c_str());
  _exit(2);
}

/// Each rank's last message to another is an empty one, so all know when nothing more can come.
class Relay {
 public:
  explicit Relay(Channel& channel) : channel_(channel) {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    peers_left_ = rank_ == 0 ? size_ - 1 : 1;
    channel_.send({rank_, std::to_string(size_)});
  }

  int rank() const { return rank_; }

  /// MPI's own waiting spins, which would take a core from the points. So this sleeps, for a small
  /// share of the time that has passed without news.
  void run() {
    double news_s = MPI_Wtime();
    while (channel_.is_open() || peers_left_ > 0 || !sending_.empty()) {
      const double wait_s = std::clamp((MPI_Wtime() - news_s) / 8, 200e-6, 20e-3);
      const bool sent = forward_from_loopcast(wait_s);
      if (forward_to_loopcast() || sent) news_s = MPI_Wtime();
      sending_.remove_if([](Sending& message) {
        int done = 0;
        MPI_Test(&message.request, &done, MPI_STATUS_IGNORE);
        return done != 0;
      });
    }
  }

 private:
  struct Sending {
    std::string bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  void send(int rank, std::string bytes) {
    Sending& message = sending_.emplace_back(Sending{std::move(bytes)});
    MPI_Isend(message.bytes.data(), static_cast<int>(message.bytes.size()), MPI_BYTE, rank, 0,
              MPI_COMM_WORLD, &message.request);
  }

  bool forward_from_loopcast(double wait_s) {
    const bool was_open = channel_.is_open();
    std::vector<Message> messages = channel_.receive(wait_s);
    for (Message& message : messages) send(message.rank, std::move(message.bytes));
    if (was_open && !channel_.is_open()) {
      for (int peer = 0; peer < size_; ++peer) {
        if ((peer == 0) != (rank_ == 0)) send(peer, "");
      }
    }
    return !messages.empty();
  }

  bool forward_to_loopcast() {
    for (bool any = false;; any = true) {
      int waiting = 0;
      MPI_Status status;
      // Open MPI looks first and makes progress afterwards, so one look can miss a message.
      for (int look = 0; look < 2 && waiting == 0; ++look) {
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &waiting, &status);
      }
      if (waiting == 0) return any;
      int size = 0;
      MPI_Get_count(&status, MPI_BYTE, &size);
      Message message{status.MPI_SOURCE, std::string(size, '\0')};
      MPI_Recv(message.bytes.data(), size, MPI_BYTE, message.rank, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
      if (size == 0) --peers_left_;
      channel_.send(message);
    }
  }

  Channel& channel_;
  int rank_ = 0;
  int size_ = 1;
  int peers_left_ = 0;
  std::list<Sending> sending_;
};

/// Copies that MPI did not connect would each run the whole sweep.
void join_mpi() {
  const int copies = copies_started();
  MPI_Init(nullptr, nullptr);
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size > 1 || copies < 2) return;
  MPI_Finalize();
  throw Error({}, std::to_string(copies) + " copies were started, but MPI did not connect them",
              "use srun --mpi=pmix, or the mpirun of the MPI that loopcast was built with, or give "
              "each copy a --shard");
}

int launch(int count, char** arguments) {
  if (count < 2 || std::string_view(arguments[1]) != "run") {
    throw Error({}, "loopcast-mpi takes the arguments of `loopcast run`",
                "for example: mpirun -n 8 loopcast-mpi run sweep.yaml -o results.csv");
  }
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    throw Error({}, "cannot make a socket: " + last_system_error(), "start fewer ranks on a node");
  }
  Channel channel{FileDescriptor(ends[0])};
  Child loopcast([&] { become_loopcast(arguments, ends[1]); }, SIGKILL, 0);
  close(ends[1]);

  join_mpi();
  Relay relay(channel);
  relay.run();
  const Ending ending = loopcast.wait();
  MPI_Finalize();
  return relay.rank() == 0 ? ending.status : 0;
}

}  // namespace
}  // namespace loopcast

#ifdef __SANITIZE_ADDRESS__
// Open MPI leaks in plug-ins that it unloads, and which no suppression can therefore name.
extern "C" int __lsan_is_turned_off() { return 1; }
#endif

int main(int argc, char** argv) {
  try {
    return loopcast::launch(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
  }
}
