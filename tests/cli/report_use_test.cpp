// A report in a reader's hands: links, keys, touch, a narrow screen and a dark one.
#include <fmt/core.h>

#include "tests/support/catch.hpp"
#include "tests/support/reports.hpp"

using namespace loopcast::test;
using Catch::Matchers::Contains;
using nlohmann::json;

namespace {

struct UnevenLoop : Reports {
  /// The loop, which gets advice, lies between two runs of so many empty lines.
  void write_report(std::size_t padding) const {
    const std::string source = folder.write("f.c", std::string(padding, '\n') + R"(double a[400];
void f(void) {
#pragma omp parallel for
  for (int i = 0; i < 400; i++)
    for (int j = 0; j < i; j++) a[i] += 1.0 / (a[i] + j + 1000000 + 2000000 + 3000000 + 4000000);
})" + std::string(padding, '\n'));
    succeed({"run", source, "--sweep", "threads=1,2,4", "--report", html});
  }

  /// Whether nothing covers the element's corners, and none of them is off the screen.
  bool is_in_sight(const std::string& selector) {
    return browser->evaluate(fmt::format(R"({{
      const node = document.querySelector({});
      const {{left, top, right, bottom}} = node.getBoundingClientRect();
      node.contains(document.elementFromPoint(left + 3, top + 3)) &&
          node.contains(document.elementFromPoint(right - 3, bottom - 3));
    }})",
                                         json(selector).dump()));
  }

  double timeline(const std::string& member) {
    return browser->evaluate("chartOf('timeline').scales.x." + member);
  }
};

}  // namespace

TEST_CASE_METHOD(UnevenLoop, "the advice's link marks its line of a long file, in plain sight",
                 "[report]") {
  const std::size_t padding = GENERATE(300, 1500);
  write_report(padding);
  open();
  browser->evaluate("document.querySelector('#source .scroll').scrollTop = 0");
  browser->click("#advice a");
  CHECK_THAT(text("#source [aria-current]"),
             Contains(std::to_string(padding + 4)) && Contains("for (int i = 0;"));
  CHECK(is_in_sight("#source [aria-current]"));
  CHECK(browser->evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid");
}

TEST_CASE_METHOD(UnevenLoop, "at 400 px the remedy and the code are on the screen", "[report]") {
  write_report(0);
  open(400);
  CHECK(browser->evaluate("document.documentElement.scrollWidth") <= 400);
  browser->evaluate("document.querySelector('#advice').scrollIntoView()");
  CHECK(is_in_sight("#advice td:last-child"));
  browser->click("#advice a");
  CHECK(is_in_sight("#source [aria-current] + tr td:last-child"));
  CHECK(browser->evaluate("chartOf('time-by-cause').chartArea.height") >= 60);

  browser->click("#advice button");
  CHECK_THAT(browser->clipboard(), Catch::StartsWith("--set loops.f:4.schedule="));
  CHECK(browser->clipboard() == text("#advice code"));
}

TEST_CASE_METHOD(UnevenLoop, "the page and its charts follow the reader into dark mode",
                 "[report]") {
  write_report(0);
  open();
  choose("#chooser select", "threads=2");
  // The means of red, green and blue: of a card, of its text, and of a chart's text.
  const auto brightness = [&]() -> std::vector<double> {
    return browser->evaluate(R"({
      const style = getComputedStyle(document.querySelector("#advice"));
      [style.backgroundColor, style.color, chartOf("timeline").options.color]
          .map((colour) => Chart.helpers.color(colour).rgb).map(({r, g, b}) => (r + g + b) / 3);
    })");
  };
  browser->prefer("light");
  const std::vector<double> light = brightness();
  CHECK(light[0] > std::max(light[1], light[2]) + 120);
  browser->prefer("dark");
  const std::vector<double> dark = brightness();
  CHECK(dark[0] < std::min(dark[1], dark[2]) - 120);
  CHECK_THAT(text("#advice"), Contains("on 2 threads"));
}

TEST_CASE_METHOD(UnevenLoop, "a select keeps the focus, and the timeline pans by key and by touch",
                 "[report]") {
  write_report(0);
  open();
  browser->evaluate("document.querySelector('#curves select').focus()");
  const int chosen = browser->evaluate("document.activeElement.selectedIndex");
  browser->press("ArrowDown");
  browser->press("ArrowDown");
  CHECK(browser->evaluate("document.querySelector('#curves select').selectedIndex") == chosen + 2);

  const double end_s = timeline("max");
  browser->click("#timeline button");
  CHECK(timeline("min") / end_s == Approx(1.0 / 3));
  browser->evaluate("document.querySelector('#timeline canvas').focus()");
  browser->press("ArrowRight");
  CHECK(timeline("min") / end_s == Approx(1.2 / 3));
  browser->press("ArrowLeft");
  browser->swipe("#timeline canvas", 200);
  CHECK(timeline("min") / end_s == Approx((1 - 200 / timeline("width")) / 3).epsilon(0.02));
  CHECK((timeline("max") - timeline("min")) / end_s == Approx(1.0 / 3));
}
