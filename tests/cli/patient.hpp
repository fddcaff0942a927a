// A program with a known fault, and what `advise` says about it.
#pragma once

#include "common/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/program.hpp"

namespace loopcast::test {

using Words = std::vector<std::string>;

struct Patient {
  TempDir folder;
  std::string code;
  Words flags;
  std::string name = "p.c";

  Words command(const char* verb, const std::string& text) const {
    Words words{verb, folder.write(name, text)};
    words.insert(words.end(), flags.begin(), flags.end());
    return words;
  }

  /// The first advice, which must be of this rule at this line. Its flags must give its time.
  CsvRow first(const std::string& rule, int line) const {
    const std::vector<CsvRow> rows = loopcast_csv(command("advise", code));
    REQUIRE_FALSE(rows.empty());
    CsvRow row = rows[0];
    row["flags"].erase(0, 1);  // The mark that keeps a spreadsheet from running it.
    CAPTURE(row["evidence"], row["remedy"]);
    CHECK(row.at("rule") == rule);
    CHECK(row.at("line") == std::to_string(line));
    if (row.at("flags").empty() || row.at("flags").find('\'') != std::string::npos) return row;
    Words again = command("run", code);
    for (const std::string_view word : split(row.at("flags"), ' ')) again.emplace_back(word);
    CHECK(loopcast_csv(again).at(0).at("time_s") == row.at("time_s"));
    return row;
  }

  /// Whether the rule has anything to say about this text.
  bool advises(const std::string& rule, const std::string& text) const {
    const std::vector<CsvRow> rows = loopcast_csv(command("advise", text));
    return std::ranges::any_of(rows, [&](const CsvRow& row) { return row.at("rule") == rule; });
  }

  /// Makes the advised edit in the text, which must then take the advised time.
  void check_edit(const CsvRow& row,
                  const std::vector<std::pair<std::string, std::string>>& edits) const {
    std::string edited = code;
    for (const auto& [from, to] : edits) edited.replace(edited.find(from), from.size(), to);
    CHECK(std::stod(loopcast_csv(command("run", edited)).at(0).at("time_s")) ==
          Approx(std::stod(row.at("time_s"))).epsilon(0.02));
  }
};

}  // namespace loopcast::test
