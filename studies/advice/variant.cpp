#include "studies/advice/variant.hpp"

#include <regex>

#include "studies/experiment/input.hpp"
#include "workloads/description.hpp"

namespace loopcast::advice {
namespace {

std::string renumbered(const std::string& words, const std::function<int(int)>& line_for) {
  static const std::regex line(R"((line |^loops\.(?:\w+:)?|^probability\.)(\d{1,9})\b)");
  std::string result;
  std::string rest = words;
  for (std::sregex_iterator match(words.begin(), words.end(), line), end; match != end; ++match) {
    result +=
        match->prefix().str() + match->str(1) + std::to_string(line_for(std::stoi(match->str(2))));
    rest = match->suffix();
  }
  return result + rest;
}

/// Costs that are left out add up, where any other setting replaces its last value.
Document joined(const PointSpec& spec, const Document& setting) {
  const Document* const earlier = spec.find(setting.key);
  if (earlier == nullptr || (setting.key != "without" && !setting.key.ends_with(".without")))
    return setting;
  Document both = Document::list();
  both.items = one_or_more(earlier);
  std::ranges::copy(one_or_more(&setting), std::back_inserter(both.items));
  return make_setting(setting.key, both);
}

}  // namespace

Variant Variant::with(const Remedy& remedy) const {
  Variant next = *this;
  for (const std::string& text : remedy.sets) next.spec.assign(joined(next.spec, parse_set(text)));
  if (remedy.edit) next.edits.push_back(remedy.edit);
  if (remedy.edits.empty()) return next;
  for (Document& setting : next.spec.settings)
    setting.key =
        renumbered(setting.key, [&](int line) { return revision.moved_line(line, remedy.edits); });
  next.revision.apply(remedy.edits);
  next.spec.program.edited_text = next.revision.text();
  return next;
}

void Variant::make_edits(Point& point) const {
  for (const auto& edit : edits) edit(point);
}

std::string Variant::in_original_lines(const std::string& words) const {
  return renumbered(words, [&](int line) { return revision.original_line(line); });
}

}  // namespace loopcast::advice
