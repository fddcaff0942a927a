// loopcast list: the catalogs, the settings and the backends.
#include <array>
#include <filesystem>

#include "cli/backends.hpp"
#include "cli/flags.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "platforms/machine_file.hpp"
#include "studies/experiment/settings.hpp"
#include "workloads/catalog.hpp"

namespace loopcast::cli {
namespace {

struct Entry {
  std::string name;
  std::string description;
  std::string values;     ///< Settings only.
  std::string otherwise;  ///< The default, for settings only.
};

std::vector<Entry> machines() {
  std::vector<Entry> entries;
  for (const EmbeddedFile& file : machine_catalog()) {
    const std::string name = std::filesystem::path(file.name).stem();
    entries.push_back({name, load_machine(name).description});
  }
  return entries;
}

std::vector<Entry> workloads() {
  std::vector<Entry> entries;
  for (const auto& workload : list_workloads()) {
    entries.push_back({workload.name, workload.description});
  }
  return entries;
}

std::vector<Entry> settings() {
  std::vector<Entry> entries;
  for (const SettingKind& kind : setting_kinds()) {
    entries.push_back({std::string(kind.key), std::string(kind.help), std::string(kind.values),
                       std::string(kind.otherwise)});
  }
  return entries;
}

std::vector<Entry> backends() {
  std::vector<Entry> entries;
  for (const BackendKind& kind : backend_kinds()) {
    entries.push_back({std::string(kind.name), std::string(kind.help)});
  }
  return entries;
}

struct Listing {
  std::string_view name;
  std::string_view heading;
  std::vector<Entry> (*entries)();
};

constexpr std::array<Listing, 4> listings{{
    {"machines", "Machines", machines},
    {"workloads", "Workloads", workloads},
    {"settings", "Settings", settings},
    {"backends", "Backends", backends},
}};

std::string as_text(const std::vector<Listing>& chosen) {
  std::vector<std::string> sections;
  for (const Listing& listing : chosen) {
    Table table{{{std::string(listing.heading)}, {" "}}};
    for (const Entry& entry : listing.entries()) {
      std::string text(trim(entry.description));
      if (!entry.values.empty()) text += ": " + entry.values;
      if (!entry.otherwise.empty()) text += " (default " + entry.otherwise + ")";
      table.rows.push_back({"  " + entry.name, text});
    }
    sections.push_back(to_text(table));
  }
  return loopcast::join(sections, "\n");
}

Table as_table(const std::vector<Listing>& chosen) {
  const auto cell = [](const std::string& text) { return text.empty() ? Cell{} : Cell{text}; };
  Table table{{{"kind"}, {"name"}, {"description"}, {"values"}, {"default"}}};
  for (const Listing& listing : chosen) {
    const std::string singular(listing.name.substr(0, listing.name.size() - 1));
    for (const Entry& entry : listing.entries()) {
      table.rows.push_back({singular, entry.name, std::string(trim(entry.description)),
                            cell(entry.values), cell(entry.otherwise)});
    }
  }
  return table;
}

int list(const Arguments& arguments) {
  const Format format = format_from(arguments);
  std::vector<Listing> chosen(listings.begin(), listings.end());
  if (!arguments.operand.empty()) {
    chosen = {find_named(listings, lower_case(arguments.operand), "kind", {})};
  }
  write_output(arguments,
               format == Format::Table ? as_text(chosen) : render(as_table(chosen), format));
  return exit_done;
}

}  // namespace

Command list_command() {
  return {.name = "list",
          .summary = "List the catalog machines and workloads, and the settings",
          .operand = {"KIND", "Only one of " + loopcast::join(names_of(listings), ", "), false},
          .flags = output_flags(),
          .examples = {"loopcast list machines", "loopcast list settings --format json"},
          .run = list};
}

}  // namespace loopcast::cli
