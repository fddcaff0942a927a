// Starts runs on ranks as a user does.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <vector>

#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace loopcast::ranks_test {

using nlohmann::json;
using Words = std::vector<std::string>;

inline Words command(const std::string& input, const Words& settings, const Words& flags = {}) {
  Words words{"run", input};
  for (const std::string& setting : settings) words.insert(words.end(), {"--set", setting});
  words.insert(words.end(), flags.begin(), flags.end());
  return words;
}

inline json run(const std::string& input, const Words& settings, const std::string& backend = "sim",
                Words flags = {}) {
  flags.insert(flags.end(), {"--backend", backend, "--format", "json"});
  const test::Outcome outcome = test::run_loopcast(command(input, settings, flags));
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return json::parse(outcome.out)["points"][0];
}

/// Messages and their bytes.
using Counts = std::pair<long, long>;
inline Counts traffic(const json& point) { return {point["messages"], point["message_bytes"]}; }

}  // namespace loopcast::ranks_test
