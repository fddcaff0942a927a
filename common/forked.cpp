// Runs functions in forked children, and brings back what each returned or threw.
#include <fmt/core.h>
#include <poll.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <list>

#include "common/child.hpp"
#include "common/file_descriptor.hpp"
#include "common/process.hpp"
#include "common/text.hpp"

namespace loopcast {
namespace {

// A message is its content and then one of these.
constexpr char returned = 'R';
constexpr char threw_error = 'E';
constexpr char failed = 'F';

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

struct Job {
  Job(std::size_t number, const std::function<std::string()>& work, double time_limit_s)
      : index(number),
        child(
            [&] {
              const std::string outcome = attempt(work);
              std::cout.flush();
              std::fflush(nullptr);
              pipe.writer.write_all(outcome);
            },
            SIGKILL, time_limit_s) {
    pipe.writer.close();
  }

  ForkedResult finish() {
    const Ending ending = child.wait();
    if (ending.status != 0 || message.empty()) return {.failure = to_string(ending)};
    const char kind = message.back();
    message.pop_back();
    if (kind == threw_error) return {.error = decode(message)};
    if (kind == failed) return {.failure = std::move(message)};
    return {.value = std::move(message)};
  }

  std::size_t index;
  Pipe pipe;
  Child child;
  std::string message;
};

}  // namespace

void run_forked_each(std::size_t count, int jobs,
                     const std::function<std::string(std::size_t)>& work,
                     const std::function<void(std::size_t, ForkedResult)>& done,
                     double time_limit_s) {
  std::list<Job> running;
  std::size_t next = 0;
  while (next < count || !running.empty()) {
    for (; next < count && std::ssize(running) < std::max(jobs, 1); ++next)
      running.emplace_back(next, [&] { return work(next); }, time_limit_s);

    std::vector<pollfd> watched;
    int wait_ms = 1000;
    for (Job& job : running) {
      watched.push_back({job.pipe.reader.number(), POLLIN, 0});
      wait_ms = std::min(wait_ms, job.child.enforce_time_limit());
    }
    poll(watched.data(), watched.size(), wait_ms);

    auto job = running.begin();
    for (const pollfd& event : watched) {
      if (event.revents != 0 && job->pipe.reader.read_some(job->message) <= 0) {
        done(job->index, job->finish());
        job = running.erase(job);
      } else {
        ++job;
      }
    }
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
