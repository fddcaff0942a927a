// How many threads a loop should get, learned from other loops. After Long, Fursin and Franke, "A
// Cost-Aware Parallel Workload Allocation Approach based on Machine Learning Techniques".
#pragma once

#include <map>
#include <string>
#include <vector>

namespace loopcast::policy {

/// Of one execution of a parallel loop, with all that it holds.
struct Features {
  // The paper's five.
  double depth = 1;
  double size = 1;  ///< Iterations of the innermost loops.
  double arrays = 0;
  double statements = 1;
  double references = 0;  ///< To arrays, in the text.

  double trips = 1;      ///< The iterations that threads can share.
  double work = 1;       ///< An estimate of the serial time, in any one unit.
  double footprint = 0;  ///< Bytes.
};

/// By thread count.
using Speedups = std::map<int, double>;

struct Example {
  std::string name;
  std::string workload;
  Features features;
  Speedups speedups;
};

/// Loops so similar that their means stand for them.
struct Category {
  std::vector<std::string> loops;  ///< Each name once.
  int examples = 1;
  Features features;
  Speedups speedups;
};

enum class Method {
  Nearest,   ///< The paper's: the best count of the nearest category, by its five features.
  Rescaled,  ///< Nearby categories by work and footprint, each adjusted to this loop's size.
};

class Knowledge {
 public:
  explicit Knowledge(Method method = Method::Rescaled, std::vector<Category> categories = {});

  /// Joins the nearest category if that is similar, and otherwise starts one.
  void add(const Example& example);
  /// From 1 to `most_threads`; with no categories, `most_threads`.
  int choose(const Features& features, int most_threads) const;

  const std::vector<Category>& categories() const { return categories_; }

 private:
  Method method_;
  std::vector<Category> categories_;
};

/// Linear between the measured counts, 1 at one thread, and level past the last.
double speedup_at(const Speedups& speedups, int threads);
/// The smallest count with the best speed-up.
int best_count(const Speedups& speedups, int most_threads);

}  // namespace loopcast::policy
