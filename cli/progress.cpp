#include "cli/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <memory>

#include "common/quantity.hpp"

namespace loopcast::cli {
namespace {

constexpr double quiet_s = 2;
constexpr double refresh_s = 0.2;

class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  /// A point's process may have drawn the line, so go by the clock alone.
  ~ProgressLine() {
    if (elapsed_s() >= quiet_s) draw("");
  }

  void show_points(std::size_t done, std::size_t total) {
    if (done == 0) checked_s_ = elapsed_s();
    if (total == 1 || !is_due()) return;
    std::string text = fmt::format("{} of {} points done", done, total);
    if (done > 0) {
      const double each_s = (elapsed_s() - checked_s_) / static_cast<double>(done);
      text += ", about " + rough_time(each_s * static_cast<double>(total - done)) + " left";
    }
    draw(text);
  }

  void show_run(const Progress& progress) {
    if (!is_due()) return;
    std::string text = fmt::format("{}: {} accesses simulated", rough_time(elapsed_s()),
                                   format_count(static_cast<double>(progress.accesses)));
    if (progress.line > 0) {
      text += progress.fraction > 0 ? fmt::format(", {:.0f}% of", 100 * progress.fraction) : ", in";
      text += fmt::format(" the loop at line {}", progress.line);
    }
    draw(text);
  }

 private:
  using Clock = std::chrono::steady_clock;

  static std::string rough_time(double seconds) {
    if (seconds < 120) return fmt::format("{:.0f} s", std::ceil(seconds));
    if (seconds < 7200) return fmt::format("{:.0f} min", seconds / 60);
    return fmt::format("{:.1f} h", seconds / 3600);
  }

  static void draw(const std::string& text) { std::fprintf(stderr, "\r%s\033[K", text.c_str()); }

  double elapsed_s() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  bool is_due() {
    const double now_s = elapsed_s();
    if (now_s < next_s_) return false;
    next_s_ = now_s + refresh_s;
    return true;
  }

  Clock::time_point start_ = Clock::now();
  double checked_s_ = 0;
  double next_s_ = quiet_s;
};

}  // namespace

void show_progress(RunOptions& options) {
  if (isatty(STDERR_FILENO) == 0) return;
  const auto line = std::make_shared<ProgressLine>();
  options.on_point = [line](std::size_t done, std::size_t total) {
    line->show_points(done, total);
  };
  options.on_progress = [line](const Progress& progress) { line->show_run(progress); };
}

std::vector<PointResult> run_with_progress(const std::vector<PointSpec>& specs,
                                           const Backend& backend, RunOptions options) {
  show_progress(options);
  return run_points(specs, backend, options);
}

}  // namespace loopcast::cli
