#include "views/report/page.hpp"

#include <span>

#include "common/embedded.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"

namespace loopcast {

std::span<const EmbeddedFile> report_page();

namespace report {
namespace {

/// With no `<` left in it, the JSON cannot end its element or start a comment.
std::string as_script_data(std::string_view json) { return join(split(json, '<'), "\\u003c"); }

std::string page_file(std::string_view name) {
  return std::string(find_named(report_page(), name, "file", {}).text);
}

}  // namespace

std::string html_page(std::string_view data_json) {
  std::string html =
      "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
      "<meta name=\"generator\" content=\"loopcast\">\n" +
      page_file("page.html") + "<style>\n" + page_file("page.css") +
      "</style>\n<script type=\"application/json\" id=\"data\">" + as_script_data(data_json) +
      "</script>\n";
  for (const char* name :
       {"chart.min.js", "words.js", "charts.js", "sweep.js", "scaling.js", "clusters.js",
        "loops.js", "run.js", "source.js", "advice.js", "tree.js", "roofline.js",
        "communication.js", "decisions.js", "timeline.js", "main.js"}) {
    html += "<script>\n" + page_file(name) + "</script>\n";
  }
  return html + "</html>\n";
}

}  // namespace report
}  // namespace loopcast
