#include "tests/support/reports.hpp"

#include <fmt/core.h>

#include "common/text_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace loopcast::test {
namespace {

using nlohmann::json;

constexpr const char* helpers = R"(
chartOf = (id) => Chart.getChart(document.querySelector(`#${id} canvas`));
tooltipOf = (chart, datasetIndex, index) => {
  chart.tooltip.setActiveElements([{datasetIndex, index}], {x: 0, y: 0});
  return chart.tooltip.body.flatMap((part) => part.lines).join("; ");
};
faults = () => [
  ...errors,
  ...[...document.querySelectorAll(".broken, img, iframe, svg, i")].map((node) => node.outerHTML),
  ...document.body.innerText.match(/.*(NaN|undefined|Infinity).*/g) ?? []];
faults())";

constexpr const char* probe = R"(
const seen = {charts: {}, title: document.title, text: document.body.innerText};
for (const section of document.querySelectorAll("section")) {
  const chart = section.querySelector("canvas") && chartOf(section.id);
  seen.charts[section.id] = chart && chart.data.datasets.map((each) => each.data);
  if (!chart) continue;
  const tip = tooltipOf(chart, chart.data.datasets.findIndex((each) => each.data.length > 0), 0);
  if (!tip || /NaN|undefined/.test(tip)) errors.push(`${section.id} has the tooltip "${tip}"`);
}
const first = JSON.stringify(seen);
for (let index = 0; index < document.querySelectorAll("select").length; ++index) {
  const select = document.querySelectorAll("select")[index];
  select.selectedIndex = select.length - 1 - select.selectedIndex;
  select.dispatchEvent(new Event("change"));
}
JSON.parse(first))";

std::string node(const std::string& selector) {
  return "document.querySelector(" + json(selector).dump() + ")";
}

}  // namespace

void Reports::succeed(const Words& words) {
  const Outcome outcome = run_loopcast(words);
  CAPTURE(outcome.err);
  REQUIRE(outcome.status == 0);
}

nlohmann::ordered_json Reports::saved() const {
  return nlohmann::ordered_json::parse(read_text_file(results));
}

void Reports::report_on(const nlohmann::ordered_json& edited) const {
  succeed({"report", folder.write("edited.json", edited.dump()), "-o", html, "--quick"});
}

json Reports::page_data() const {
  const std::string page = read_text_file(html);
  const std::size_t start = page.find("{\"file\":");
  return json::parse(page.substr(start, page.find("</script>", start) - start));
}

void Reports::open(int width) {
  if (!browser) browser = std::make_unique<Browser>();
  browser->open(html, width);
  CHECK(browser->evaluate(helpers) == json::array());
}

json Reports::drawn() {
  open();
  json seen = browser->evaluate(probe);
  CHECK(browser->evaluate("faults()") == json::array());
  return seen;
}

std::string Reports::text(const std::string& selector) {
  return browser->evaluate(node(selector) + ".innerText");
}

std::vector<Words> Reports::rows(const std::string& selector) {
  return browser->evaluate("[..." + node(selector + " table") + R"(.rows].slice(1)
      .filter((row) => !row.hidden).map((row) => [...row.cells].map((cell) => cell.textContent)))");
}

json Reports::points(const std::string& section) {
  return browser->evaluate(fmt::format(
      "Object.fromEntries(chartOf('{}').data.datasets.map((each) => [each.label, each.data]))",
      section));
}

std::string Reports::tooltip(const std::string& section, int dataset, int index) {
  return browser->evaluate(
      fmt::format("tooltipOf(chartOf('{}'), {}, {})", section, dataset, index));
}

void Reports::choose(const std::string& select, const std::string& start) {
  browser->evaluate(fmt::format(R"({{
    const select = {};
    [...select.options].find((option) => option.text.startsWith({})).selected = true;
    select.dispatchEvent(new Event("change"));
  }})",
                                node(select), json(start).dump()));
  CHECK(browser->evaluate("faults()") == json::array());
}

}  // namespace loopcast::test
