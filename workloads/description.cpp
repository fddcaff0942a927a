#include "workloads/description.hpp"

#include <filesystem>
#include <utility>

#include "common/suggest.hpp"
#include "common/text.hpp"
#include "workloads/catalog.hpp"
#include "workloads/keys.hpp"

namespace loopcast {
namespace {

namespace fs = std::filesystem;

std::string stem_of(std::string_view file) { return fs::path(file).stem().string(); }

Document parse_entry(const EmbeddedFile& file) {
  return parse_document(file.text, std::string(file.name));
}

Document find_description(const Document& source) {
  if (source.kind == Document::Kind::Map) return source;
  const std::string& name = source.as_text();
  std::vector<std::string> names;
  for (const EmbeddedFile& file : workload_catalog()) {
    names.push_back(stem_of(file.name));
    if (names.back() == name) return parse_entry(file);
  }
  const fs::path path = source.as_path();
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".c" || extension == ".h" || extension == ".i") {
    Document description = Document::map(source.where);
    description.set("source", source);
    return description;
  }
  std::error_code ignored;
  if (!fs::exists(path, ignored)) {
    if (extension.empty())
      throw unknown_name(source.where, "workload", name, {names.begin(), names.end()});
    throw Error(source.where, "there is no file " + in_quotes(path.string()),
                "a path is relative to the file that holds it");
  }
  Document description = read_document(path);
  description.as_map();
  if (description.find("name") == nullptr) description.set("name", Document::scalar(path.stem()));
  return description;
}

void append_all(Document& description, std::string_view key, const std::vector<std::string>& texts,
                const char* flag) {
  if (texts.empty()) return;
  Document list = Document::list();
  list.items = one_or_more(description.find(key));
  for (const std::string& text : texts) list.items.push_back(Document::scalar(text, {flag + text}));
  description.set(key, std::move(list));
}

void make_absolute(Document* path) {
  if (path == nullptr) return;
  if (path->kind == Document::Kind::Scalar)
    path->text = fs::absolute(path->as_path()).lexically_normal();
  for (Document& item : path->items) make_absolute(&item);
}

}  // namespace

std::vector<WorkloadSummary> list_workloads() {
  std::vector<WorkloadSummary> summaries;
  for (const EmbeddedFile& file : workload_catalog()) {
    const Document entry = parse_entry(file);
    const Document* description = entry.find("description");
    summaries.push_back(
        {stem_of(file.name), description != nullptr ? std::string(trim(description->text)) : ""});
  }
  return summaries;
}

Document describe_workload(const Document& source, const WorkloadOptions& options) {
  Document description = find_description(source);
  description.allow_keys(names_of(workload_file_keys));
  std::erase_if(description.items,
                [](const Document& item) { return item.kind == Document::Kind::Null; });
  const Document* file = description.find("source");
  if ((file != nullptr) == (description.find("code") != nullptr)) {
    throw Error(file != nullptr ? file->where : description.where,
                "a workload needs either `code` or `source`",
                "write the C after `code: |`, or name its file with `source: FILE.c`");
  }
  if (description.find("name") == nullptr) {
    description.set("name",
                    Document::scalar(file != nullptr ? stem_of(file->as_text()) : "workload"));
  }
  if (!options.entry.empty())
    description.set("entry", Document::scalar(options.entry, {"--entry " + options.entry}));
  if (!options.setup.empty())
    description.set("setup", Document::scalar(options.setup, {"--setup " + options.setup}));
  append_all(description, "defines", options.defines, "-D");
  append_all(description, "include", options.include_dirs, "-I");
  return description;
}

void make_paths_absolute(Document& description) {
  make_absolute(description.find("source"));
  make_absolute(description.find("include"));
  if (Document* matrix = description.find("matrix")) make_absolute(matrix->find("file"));
  if (Document* arrays = description.find("distribute")) {
    for (Document& array : arrays->items) make_absolute(array.find("owners"));
  }
}

std::vector<Document> one_or_more(const Document* node) {
  if (node == nullptr) return {};
  return node->kind == Document::Kind::Scalar ? std::vector{*node} : node->as_list();
}

}  // namespace loopcast
