// The policies that have been put into a program, and their decisions in words.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "common/result.hpp"
#include "models/policy/controller.hpp"
#include "models/policy/region.hpp"

namespace loopcast::adaptive {

using policy::RegionRule;

/// `prepare` starts with an empty one, and each pass adds the sites at which it has put calls into
/// the program. It is then stored in the point, with that program, and no longer changes. A backend
/// makes its policies from `sites`, and in the end passes their records to `report`.
struct Plan {
  /// As `Decision` has them.
  struct Label {
    std::string loop;
    std::string policy;  ///< Empty for a site whose decisions are not reported.
  };

  std::vector<policy::DecisionPoint> sites;
  std::vector<Label> labels;      ///< By site.
  std::vector<Decision> settled;  ///< Those made before the run.
  std::vector<std::string> notes;
  /// If there are any, a simulation is wanted only for these sites' trials, and ends with them.
  std::set<int> awaited;
  std::map<int, RegionRule> regions;  ///< By the first worksharing loop of each.

  /// Gives the site's number.
  int add(policy::DecisionPoint site, Label label);
  /// The site that deals out this loop; -1 if there is none.
  int schedule_site(int loop) const;
};

/// For a timeline, before anything has been observed: "relax:12 tile=k-ary: trying 64".
std::string announcement(const Plan& plan, const policy::Record& record);

/// Adds the plan's decisions and notes, and those of the records.
void report(const Plan& plan, std::span<const policy::Record> records, Result& result);

}  // namespace loopcast::adaptive
