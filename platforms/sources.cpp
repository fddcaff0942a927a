#include "platforms/sources.hpp"

#include <algorithm>

#include "common/text.hpp"
#include "platforms/field_paths.hpp"

namespace loopcast {

FigureSources read_sources(const Document& machine) {
  const auto figures = figure_paths(machine);
  const Document* section = machine.find("sources");
  if (section == nullptr) return {};
  auto entries = section->as_map();
  std::ranges::stable_sort(entries, {}, [](const Document& entry) { return entry.key.size(); });

  FigureSources sources;
  for (const Document& entry : entries) {
    bool used = false;
    for (const std::string& figure : figures) {
      if (!is_within(figure, entry.key)) continue;
      sources[figure] = entry.as_text();
      used = true;
    }
    if (!used)
      throw Error(entry.where, "this file gives no figure at " + in_quotes(entry.key),
                  "key a source by a path such as caches.L1.size or caches.L1, or remove it");
  }
  return sources;
}

void write_sources(Document& machine, const FigureSources& sources) {
  const auto figures = figure_paths(machine);
  Document section = Document::map(machine.where);
  for (const std::string& figure : figures) {
    const auto source = sources.find(figure);
    if (source == sources.end()) continue;
    const auto all_agree = [&](std::string_view part) {
      return std::ranges::all_of(figures, [&](const std::string& other) {
        if (!is_within(other, part)) return true;
        const auto others = sources.find(other);
        return others != sources.end() && others->second == source->second;
      });
    };
    auto end = figure.find('.');
    while (!all_agree(figure.substr(0, end))) end = figure.find('.', end + 1);
    section.set(figure.substr(0, end), Document::scalar(source->second, machine.where));
  }
  machine.erase("sources");
  if (!section.items.empty()) machine.set("sources", std::move(section));
}

}  // namespace loopcast
