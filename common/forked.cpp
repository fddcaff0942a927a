// Runs functions in forked children, and brings back what each returned or threw.
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <iostream>

#include "common/child.hpp"
#include "common/file_descriptor.hpp"
#include "common/fork_pool.hpp"
#include "common/quantity.hpp"
#include "common/text.hpp"

namespace loopcast {
namespace {

// A message is its content and then one of these.
constexpr char returned = 'R';
constexpr char threw_error = 'E';
constexpr char failed = 'F';
constexpr char too_large = 'M';

std::string encode(const Error& error) {
  std::vector<std::string> fields{error.where().file, std::to_string(error.where().line),
                                  std::to_string(error.where().column), error.cause(),
                                  error.remedy()};
  for (std::string& field : fields) std::erase(field, '\0');
  return join(fields, std::string(1, '\0'));
}

Error decode(std::string_view message) {
  const auto views = split(message, '\0');
  const std::vector<std::string> fields(views.begin(), views.end());
  return {
      {fields.at(0), std::stoi(fields.at(1)), std::stoi(fields.at(2))}, fields.at(3), fields.at(4)};
}

std::string attempt(const std::function<std::string()>& work) {
  try {
    return work() + returned;
  } catch (const Error& error) {
    return encode(error) + threw_error;
  } catch (const std::bad_alloc&) {
    return std::string("ran out of memory") + failed;
  } catch (const std::exception& failure) {
    return fmt::format("failed: {}{}", failure.what(), failed);
  }
}

constexpr int memory_check_ms = 10;

/// The most memory that a process has had, without its files, and what its descendants have now.
std::int64_t peak_memory(pid_t process) {
  std::int64_t kibibytes = 0;
  std::ifstream status(fmt::format("/proc/{}/status", process));
  for (std::string name; status >> name;) {
    std::int64_t value = 0;
    if (name == "VmHWM:" && status >> value) kibibytes += value;
    if (name == "RssFile:" && status >> value) kibibytes -= value;
  }
  std::int64_t bytes = 1024 * kibibytes;
  std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", process));
  for (pid_t child = 0; children >> child;) bytes += peak_memory(child);
  return bytes;
}

std::int64_t inheritable_memory() {
  std::int64_t size = 0, resident = 0, files = 0;
  std::ifstream("/proc/self/statm") >> size >> resident >> files;
  return (resident - files) * sysconf(_SC_PAGESIZE);
}

}  // namespace

struct ForkPool::Job {
  Job(std::size_t number, const std::function<std::string()>& work, Limits given)
      : index(number),
        limits(given),
        inherited(given.memory_bytes > 0 ? inheritable_memory() : 0),
        child(
            [&] {
              std::string outcome = attempt(work);
              // The parent looks only now and then, and can miss the peak of a short run.
              if (is_too_large(getpid())) outcome = too_large;
              std::cout.flush();
              std::fflush(nullptr);
              pipe.writer.write_all(outcome);
            },
            SIGKILL, given.time_s) {
    pipe.writer.close();
  }

  bool is_too_large(pid_t process) const {
    return limits.memory_bytes > 0 &&
           peak_memory(process) - inherited > static_cast<std::int64_t>(limits.memory_bytes);
  }

  /// Returns the milliseconds until it is worth doing again.
  int enforce_limits() {
    if (!stopped_for_memory && is_too_large(child.id())) {
      stopped_for_memory = true;
      kill(child.id(), SIGKILL);
    }
    const int wait_ms = child.enforce_time_limit();
    return limits.memory_bytes > 0 ? std::min(wait_ms, memory_check_ms) : wait_ms;
  }

  Finished finish() {
    const Ending ending = child.wait();
    const bool complete = ending.status == 0 && !message.empty();
    if (complete ? message.back() == too_large : stopped_for_memory) {
      return {index,
              {.failure = "was stopped at its memory limit of " + format_size(limits.memory_bytes)},
              true};
    }
    if (!complete) {
      const std::string limit = ending.timed_out ? " of " + format_time(limits.time_s) : "";
      return {index, {.failure = to_string(ending) + limit}, ending.timed_out};
    }
    const char kind = message.back();
    message.pop_back();
    if (kind == threw_error) return {index, {.error = decode(message)}};
    if (kind == failed) return {index, {.failure = std::move(message)}};
    return {index, {.value = std::move(message)}};
  }

  std::size_t index;
  Limits limits;
  std::int64_t inherited;
  Pipe pipe;
  Child child;
  std::string message;
  bool stopped_for_memory = false;
};

ForkPool::ForkPool() = default;
ForkPool::~ForkPool() = default;

void ForkPool::start(std::size_t index, const std::function<std::string()>& work, Limits limits) {
  running_.emplace_back(index, work, limits);
}

std::size_t ForkPool::size() const { return running_.size(); }

std::vector<ForkPool::Finished> ForkPool::wait(int also, double most_s) {
  std::vector<pollfd> watched;
  int wait_ms = static_cast<int>(1000 * std::min(most_s, 1.0)) + 1;
  for (Job& job : running_) {
    watched.push_back({job.pipe.reader.number(), POLLIN, 0});
    wait_ms = std::min(wait_ms, job.enforce_limits());
  }
  watched.push_back({also, POLLIN, 0});
  poll(watched.data(), watched.size(), wait_ms);

  std::vector<Finished> finished;
  auto event = watched.begin();
  for (auto job = running_.begin(); job != running_.end(); ++event) {
    if (event->revents != 0 && job->pipe.reader.read_some(job->message) <= 0) {
      finished.push_back(job->finish());
      job = running_.erase(job);
    } else {
      ++job;
    }
  }
  return finished;
}

void run_forked_each(std::size_t count, int jobs,
                     const std::function<std::string(std::size_t)>& work,
                     const std::function<void(std::size_t, ForkedResult)>& done,
                     double time_limit_s) {
  ForkPool pool;
  std::size_t next = 0;
  while (next < count || pool.size() > 0) {
    for (; next < count && std::ssize(pool) < std::max(jobs, 1); ++next)
      pool.start(next, [&] { return work(next); }, {time_limit_s});
    for (ForkPool::Finished& job : pool.wait()) done(job.index, std::move(job.result));
  }
}

ForkedResult run_forked(const std::function<std::string()>& work, double time_limit_s) {
  ForkedResult result;
  run_forked_each(
      1, 1, [&](std::size_t) { return work(); },
      [&](std::size_t, ForkedResult outcome) { result = std::move(outcome); }, time_limit_s);
  return result;
}

}  // namespace loopcast
