// The kernel's account of each processor's time, less what we and our children have used.
#include "validation/host/load.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <sstream>

namespace loopcast {
namespace {

double now_s() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Only differences mean anything.
double foreign_time_s(const std::vector<int>& ours) {
  double ticks = 0;
  std::ifstream file("/proc/stat");
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    std::string name;
    double user = 0, nice = 0, system = 0, idle = 0, wait = 0, hard = 0, soft = 0, stolen = 0;
    words >> name >> user >> nice >> system >> idle >> wait >> hard >> soft >> stolen;
    const auto is_named = [&](int core) { return name == fmt::format("cpu{}", core); };
    if (std::any_of(ours.begin(), ours.end(), is_named)) ticks += user + nice + system + stolen;
  }
  double seconds = ticks / static_cast<double>(sysconf(_SC_CLK_TCK));
  for (const int who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage used{};
    getrusage(who, &used);
    for (const timeval& time : {used.ru_utime, used.ru_stime}) {
      seconds -= static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
    }
  }
  return seconds;
}

}  // namespace

LoadMeter::LoadMeter(std::vector<int> processors)
    : processors_(std::move(processors)),
      start_s_(now_s()),
      foreign_before_s_(foreign_time_s(processors_)) {}

double LoadMeter::elapsed_s() const { return now_s() - start_s_; }

double LoadMeter::foreign_cores() const {
  return (foreign_time_s(processors_) - foreign_before_s_) / elapsed_s();
}

}  // namespace loopcast
