// What a comparison needs of one results file.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "studies/comparison/loop_text.hpp"
#include "views/results/saved.hpp"

namespace loopcast::comparison {

/// Values by key. A parameter's key always starts with `params.`.
using Settings = std::map<std::string, std::string>;

struct SavedLoop {
  std::string label;  ///< Its C label or Fortran name; empty if it has none.
  std::string function;
  std::string file;
  int line = 0;
  int outer = -1;  ///< The index of the loop around it in the same function.
  int depth = 0;   ///< How many such loops there are.
  double iterations = 0;
  double time_s = 0;
  std::string bound;
  std::shared_ptr<const LoopText> text;  ///< Null if the results do not hold its file.

  std::string name() const {
    return (label.empty() ? function : label) + ':' + std::to_string(line);
  }
};

struct SavedPoint {
  Settings varied;  ///< From the file's columns.
  /// From JSON's `inputs`: the settings, the machine's and the workload's names, and the machine's
  /// fields. Null if the file does not say.
  std::shared_ptr<const Settings> inputs;
  std::optional<double> time_s;  ///< None if it failed.
  double noise = 0;
  std::string fidelity;
  std::string method;
  std::string bound;
  std::string failure;
  std::optional<std::vector<SavedLoop>> loops;  ///< None if the file does not say.
};

struct SavedRun {
  struct Key {
    std::string key;      ///< As in `Settings`.
    std::string heading;  ///< As the file has it.
  };

  std::string file;
  std::string version;    ///< Of loopcast; empty for CSV.
  std::vector<Key> keys;  ///< The settings that have a column, `case` among them.
  std::vector<SavedPoint> points;
  std::vector<std::string> notes;
};

/// Throws Error unless these are loopcast's results, with at least one point.
SavedRun saved_run(const SavedResults& results);

}  // namespace loopcast::comparison
