// A fixture that writes reports, and reads them as a browser draws them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tests/support/browser.hpp"

namespace loopcast::test {

using Words = std::vector<std::string>;

struct Reports {
  TempDir folder;
  std::string html = folder.path() / "report.html";
  std::string results = folder.path() / "results.json";
  std::unique_ptr<Browser> browser;

  static void succeed(const Words& words);
  nlohmann::ordered_json saved() const;
  /// Writes the report on these results, with --quick.
  void report_on(const nlohmann::ordered_json& edited) const;
  /// The page's data, read without a browser.
  nlohmann::json page_data() const;

  /// Shows `html`, and checks that it has no error and no element that came from users' text.
  void open(int width = 1200);
  /// Opens it, tries every tooltip and chooser, and returns what it showed at first: its `title`
  /// and `text`, and in `charts` the points of each section.
  nlohmann::json drawn();

  std::string text(const std::string& selector);
  /// The texts of the cells of the visible rows, without the headings.
  std::vector<Words> rows(const std::string& selector);
  /// The points of each of the section's data sets, by their labels.
  nlohmann::json points(const std::string& section);
  std::string tooltip(const std::string& section, int dataset, int index);
  /// Picks the option whose text starts so.
  void choose(const std::string& select, const std::string& start);
};

}  // namespace loopcast::test
