// Chooses which iterations of a sampled loop are simulated.
//
// The head runs in full, until the caches are in their steady state. Windows are then measured at
// even distances, each after a warm-up, and further ones wherever their neighbours disagree. The
// last iteration always runs, to leave its values behind. In haste, the end of the head serves as
// the first window, and for an even loop that is the only one.
#pragma once

#include <optional>

#include "sim/read/sampling/context.hpp"

namespace loopcast::reading::sampling {

class WindowSelector {
 public:
  /// The loop has `trips` in all, and must outlive the selector.
  WindowSelector(Context& context, SampledLoop& sampled, Traits traits, std::int64_t trips);

  /// At the start, and whenever the loop has stopped. False once the rest is to run undisturbed.
  bool advance();
  bool has_skipped() const { return skipped_; }

 private:
  /// What is to be done when the loop next stops.
  using Stage = void (WindowSelector::*)();
  enum Question { Effort, Tiles, HeadEnds, Pressed, Warm, Cold, Vast, Closing, Gap };

  /// Data that have filled a cache so often cannot seem to fit it.
  static constexpr double cache_fillings = 1.5;

  static std::int64_t whole(double count);
  std::int64_t unit() const;
  std::int64_t window_length() const;
  bool starts_cold() const { return large_tiles_ || vast_; }
  std::int64_t warming_length() const;
  void note_pace();
  double slowness() const;
  void run_until(Stage stage, std::int64_t stop);
  bool agreed_that(Question question, bool holds) { return sampled_.agreed(question, holds) != 0; }

  void start();
  void look_again(std::int64_t least = 1);
  bool must_wait(std::size_t cache) const;
  void end_head();
  void start_repeating();
  bool has_settled() const;
  void repeat();

  void start_hurrying();
  void hurry();
  void extrapolate();

  void visit(std::int64_t start, std::int64_t bottom);
  void place();
  void warm_up();
  void measure(std::int64_t length);
  Window measured();
  bool looks_cold(const Window& window) const;
  bool is_vast(const Window& window) const;
  void judge();
  std::int64_t closing_length() const;
  void next_window();
  bool overflowed(int cache) const;
  std::optional<std::size_t> worst_gap(double tolerance) const;
  void refine();
  void conclude();
  void finish(Totals estimate, Totals errors);

  Context& context_;
  SampledLoop& sampled_;
  Traits traits_;
  std::int64_t trips_;
  double window_effort_;
  Stage stage_ = &WindowSelector::start;  ///< Null once it is done.
  bool skipped_ = false;

  Moment first_, opened_, jumped_, last_, now_;
  double pace_ = 1;          ///< The effort of an iteration near here.
  bool lines_stay_ = false;  ///< In some cache, from one iteration to the next.
  bool places_pages_ = false;
  bool large_tiles_ = false;  ///< Each is a window by itself.
  bool vast_ = false;         ///< What an iteration finds in the caches hardly matters.

  int gaps_ = 0, gaps_done_ = 0;         ///< Of the first pass.
  std::int64_t start_ = 0, bottom_ = 0;  ///< The present warm-up and window lie between these.
  std::int64_t length_ = 0, closing_start_ = 0;
  Totals head_;                    ///< In haste: what came before its first window.
  std::optional<Window> earlier_;  ///< The last piece of that.
  Totals before_;                  ///< The window.
  Window previous_;
  Curve curve_;
  std::optional<Curve> first_pass_;
  Totals in_turn_;  ///< Its estimate.
  Moment passed_;   ///< When that ended.

  std::optional<Window> doubted_;   ///< The first try at the present window.
  std::int64_t least_warming_ = 0;  ///< Iterations.
  int false_alarms_ = 0;
};

}  // namespace loopcast::reading::sampling
