// What the rules of `advise` propose.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/result.hpp"
#include "workloads/point.hpp"
#include "workloads/rewrite/revision.hpp"

namespace loopcast::advice {

/// One change, which is simulated before it is believed.
struct Remedy {
  std::string text;               ///< What to do, with the exact edit if it is one.
  std::vector<std::string> sets;  ///< KEY=VALUE
  /// Does to the point what `text` says, where neither settings nor `edits` can. May throw Error.
  std::function<void(Point&)> edit;
  rewrite::Edits edits;  ///< To the text of a program that is read.
  /// It hangs on something that only the user can confirm, so no patch has it.
  bool is_conditional = false;
  /// It leaves a cost out, and so shows the most that an edit could gain.
  bool is_bound = false;
  double adds_s = 0;  ///< Time that the simulation leaves out, and that no edit could save.
};

struct Finding {
  std::vector<Location> places;  ///< The main one first.
  std::string evidence;
  std::vector<Remedy> remedies;  ///< Alternatives, the simplest first. The best is reported.
  /// Settings that the run and each remedy are compared under, if not just the user's.
  std::vector<std::string> given;
  /// Whether a remedy helped for the reason that the evidence gives; null if any gain will do.
  std::function<bool(const Result& before, const Result& after)> bears_out;
  /// The remedies take ever fewer cores, and help if they cost no time.
  bool frees_cores = false;
  /// What it is likely to gain, if the causes of its rule do not say.
  std::optional<double> stake_s;
  double weight = 1;  ///< Multiplies that of its rule.
};

using Findings = std::vector<Finding>;

}  // namespace loopcast::advice
