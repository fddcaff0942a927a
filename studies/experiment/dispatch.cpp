#include "studies/experiment/dispatch.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <map>
#include <set>
#include <sstream>

namespace loopcast {
namespace {

// What other ranks tell rank 0, which answers with the numbers of points.
constexpr char ready = 'H';     // JOBS ID HOST
constexpr char withdrew = 'W';  // REASON
constexpr char returned = 'R';  // INDEX VALUE
constexpr char failed = 'F';    // INDEX REASON
constexpr char stopped = 'L';   // INDEX REASON, at a limit

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

class Dispatcher {
 public:
  Dispatcher(const Work& work, std::deque<std::size_t> queue, Ranks* ranks, const OnFinished& done)
      : work_(work), queue_(std::move(queue)), ranks_(ranks), done_(done), left_(queue_.size()) {}

  bool is_done() const { return left_ == 0 || work_.deadline.has_passed(); }

  void step() {
    for (auto& [rank, helper] : helpers_) {
      while (!queue_.empty() && std::ssize(helper.points) < helper.jobs) {
        helper.points.insert(queue_.front());
        ranks_->send(rank, std::to_string(queue_.front()));
        queue_.pop_front();
      }
    }
    for (; !queue_.empty() && std::ssize(pool_) < work_.jobs; queue_.pop_front()) {
      work_.start(pool_, queue_.front());
    }
    const int socket = ranks_ != nullptr ? ranks_->socket() : -1;
    for (ForkPool::Finished& job : pool_.wait(socket, work_.deadline.left_s())) {
      // Ctrl-C ends the points' processes too, which is no failure of theirs.
      if (!was_interrupted()) finish(std::move(job));
    }
    if (ranks_ == nullptr) return;
    for (const Message& message : ranks_->receive()) hear(message);
  }

 private:
  struct Helper {
    int jobs = 0;
    std::set<std::size_t> points;
  };

  void finish(ForkPool::Finished job) {
    const std::vector<std::size_t> more = done_(std::move(job));
    queue_.insert(queue_.end(), more.begin(), more.end());
    left_ += more.size() - 1;
  }

  void hear(const Message& message) {
    Helper& helper = helpers_[message.rank];
    const char kind = message.bytes[0];
    if (message.bytes.empty()) {
      queue_.insert(queue_.begin(), helper.points.begin(), helper.points.end());
      helpers_.erase(message.rank);
      fmt::print(stderr, "note: rank {} has ended; the others take its points\n", message.rank);
    } else if (kind == withdrew) {
      throw Error(
          {}, fmt::format("rank {} cannot take part: {}", message.rank, message.bytes.substr(1)),
          "every rank needs the same files");
    } else if (kind == ready) {
      std::string id, host;
      std::istringstream(message.bytes.substr(1)) >> helper.jobs >> id >> host;
      if (id != work_.id) {
        throw Error({},
                    fmt::format("rank {} on {} has other inputs than rank 0", message.rank, host),
                    "give every rank the same command, the same files and the same loopcast");
      }
      if (work_.one_to_a_host && !hosts_.insert(host).second) helper.jobs = 0;
    } else {
      const std::size_t gap = message.bytes.find(' ');
      ForkPool::Finished job{std::stoul(message.bytes.substr(1, gap - 1)), {}, kind == stopped};
      (kind == returned ? job.result.value : job.result.failure) = message.bytes.substr(gap + 1);
      helper.points.erase(job.index);
      finish(std::move(job));
    }
  }

  const Work& work_;
  std::deque<std::size_t> queue_;
  Ranks* ranks_;
  const OnFinished& done_;
  std::size_t left_;
  ForkPool pool_;
  std::map<int, Helper> helpers_;
  std::set<std::string> hosts_{host_name()};
};

}  // namespace

Ranks::Ranks(FileDescriptor socket) : channel_(std::move(socket)) {
  while (early_.empty()) early_ = receive(1);
  rank_ = early_[0].rank;
  size_ = std::stoi(early_[0].bytes);
  early_.erase(early_.begin());
}

/// The launcher never waits for this process, so waiting for it cannot deadlock.
void Ranks::send(int rank, const std::string& bytes) {
  channel_.send({rank, bytes});
  while (!channel_.flush()) usleep(100);
}

std::vector<Message> Ranks::receive(double wait_s) {
  if (!early_.empty()) return std::exchange(early_, {});
  if (channel_.is_open()) return channel_.receive(wait_s);
  throw Error({}, "the MPI launcher has ended", "run the same command again to resume");
}

void Ranks::withdraw(const std::string& reason) { send(0, withdrew + reason); }

void dispatch(const Work& work, std::deque<std::size_t> queue, Ranks* ranks, const OnFinished& done,
              const std::function<void()>& idle) {
  for (Dispatcher dispatcher(work, std::move(queue), ranks, done); !dispatcher.is_done(); idle()) {
    dispatcher.step();
  }
}

void serve(const Work& work, Ranks& ranks) {
  ranks.send(0, fmt::format("{}{} {} {}", ready, work.jobs, work.id, host_name()));
  for (ForkPool pool;;) {
    for (const Message& message : ranks.receive()) {
      if (message.bytes.empty()) return;
      work.start(pool, std::stoul(message.bytes));
    }
    for (const auto& [index, result, passed_limit] : pool.wait(ranks.socket())) {
      const std::string failure = result.error ? one_line(*result.error) : result.failure;
      const char kind = result.ok() ? returned : (passed_limit ? stopped : failed);
      ranks.send(0, fmt::format("{}{} {}", kind, index, result.ok() ? result.value : failure));
    }
  }
}

}  // namespace loopcast
