#include "workloads/description.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "common/suggest.hpp"
#include "common/text.hpp"
#include "common/text_file.hpp"
#include "workloads/c/source_text.hpp"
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
  const auto holding = [&](const char* key) {
    Document description = Document::map(source.where);
    description.set(key, source);
    return description;
  };
  if (source.kind == Document::Kind::List) return holding("sources");
  const std::string& name = source.as_text();
  std::vector<std::string> names;
  for (const EmbeddedFile& file : workload_catalog()) {
    names.push_back(stem_of(file.name));
    if (names.back() == name) return parse_entry(file);
  }
  const fs::path path = source.as_path();
  const std::string extension = lower_case(path.extension().string());
  if (language_of(path) || is_linkable(path)) return holding("source");
  if (is_program_file(path)) return holding("program");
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

/// Leaves a single source under `source` and several under `sources`, and libraries under `link`.
void sort_sources(Document& description) {
  const Document given = description.find("source") != nullptr ? *description.find("source")
                                                               : description.require("sources");
  Document sources = Document::list(given.where), link = Document::list(given.where);
  const std::vector<Document> files =
      given.key == "source" ? std::vector{given} : one_or_more(&given);
  for (const Document& file : files) {
    const std::string path = file.as_path();
    if (files.size() > 1 && path.ends_with(".h")) continue;
    if (!language_of(path) && !is_linkable(path) && given.key != "source") {
      const char* const fault = is_program_file(path)
                                    ? " is a built program, so it must be the only input"
                                    : " is not a source in C, C++ or Fortran, or a library";
      throw Error(file.where, in_quotes(file.text) + fault,
                  "give the program's own arguments after --, or under `args` in a workload file");
    }
    const auto is_same = [&](const Document& other) { return other.as_path() == path; };
    if (std::ranges::none_of(sources.items, is_same))
      (is_linkable(path) ? link : sources).items.push_back(file);
  }
  if (sources.items.empty())
    throw Error(given.where, "there is no source here",
                "name the program's sources, or the program itself");
  for (const Document& more : one_or_more(description.find("link"))) link.items.push_back(more);
  if (!link.items.empty()) description.set("link", std::move(link));
  const bool is_single = sources.items.size() == 1;
  description.erase(is_single ? "sources" : "source");
  description.set(is_single ? "source" : "sources", is_single ? sources.items.front() : sources);
}

/// Its first file's, but several sources of which one is `main` go by their folder.
std::string name_for(const std::vector<Document>& files) {
  if (files.empty()) return "workload";
  const fs::path first = files.front().as_text();
  const std::string folder = first.parent_path().filename();
  const bool has_main = std::ranges::any_of(
      files, [](const Document& file) { return lower_case(stem_of(file.text)) == "main"; });
  if (files.size() == 1 || !has_main) return first.stem();
  return folder.empty() || folder.starts_with('.') ? "main" : folder;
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
  const Document* program = nullptr;
  for (const char* key : {"code", "source", "sources", "program"}) {
    const Document* const found = description.find(key);
    if (found != nullptr && program != nullptr)
      throw Error(found->where,
                  fmt::format("a workload has either `{}` or `{}`", program->key, key),
                  "keep one of them");
    if (found != nullptr) program = found;
  }
  if (program == nullptr) {
    throw Error(description.where, "a workload needs `code`, `source`, `sources` or `program`",
                "write the C after `code: |`, or name its file with `source: FILE.c`");
  }
  const bool has_sources = program->key.starts_with("source");
  if (Document* link = description.find("link")) {
    link->items = words_in(link);
    link->kind = Document::Kind::List;
  }
  if (has_sources) sort_sources(description);
  if (description.find("name") == nullptr) {
    const std::vector<Document> files = files_of(description);
    description.set("name", Document::scalar(name_for(files)));
  }
  if (options.arguments) {
    Document& words = description.set("args", Document::list({"--"}));
    for (const std::string& word : *options.arguments)
      words.items.push_back(Document::scalar(word, {"-- " + word}));
  }
  append_all(description, "link", options.link, "");
  if (!options.entry.empty())
    description.set("entry", Document::scalar(options.entry, {"--entry " + options.entry}));
  if (!options.setup.empty())
    description.set("setup", Document::scalar(options.setup, {"--setup " + options.setup}));
  append_all(description, "defines", options.defines, "-D");
  append_all(description, "include", options.include_dirs, "-I");
  return description;
}

void make_paths_absolute(Document& description) {
  for (const char* key : {"source", "sources", "program", "stdin", "folder", "include"})
    make_absolute(description.find(key));
  if (Document* matrix = description.find("matrix")) make_absolute(matrix->find("file"));
  if (Document* arrays = description.find("distribute")) {
    for (Document& array : arrays->items) make_absolute(array.find("owners"));
  }
}

std::vector<Document> files_of(const Document& description) {
  for (const char* key : {"source", "sources", "program"}) {
    if (const Document* files = description.find(key)) return one_or_more(files);
  }
  return {};
}

ir::SourceFile main_file_of(const Document& description) {
  if (const Document* code = description.find("code"))
    return {code->where.file, code->as_text(), std::max(code->where.line, 1)};
  const Document file = files_of(description).front();
  return {file.as_path(),
          description.find("program") != nullptr ? "" : read_text_file(file.as_path(), file.where)};
}

std::vector<std::string> defines_of(const Document& description) {
  std::vector<std::string> defines;
  for (const Document& define : one_or_more(description.find("defines"))) {
    const std::string& text = defines.emplace_back(define.as_text());
    if (!c::is_identifier(text.substr(0, text.find_first_of("=("))))
      throw Error(define.where, in_quotes(text) + " does not define a macro",
                  "write NAME or NAME=VALUE");
  }
  return defines;
}

std::vector<std::string> include_dirs_of(const Document& description) {
  std::vector<std::string> folders;
  for (const Document& folder : one_or_more(description.find("include")))
    folders.push_back(folder.as_path());
  return folders;
}

Params params_of(const Document& description, const WorkloadOptions& options) {
  Params params;
  if (const Document* declared = description.find("params")) {
    for (const Document& param : declared->as_map()) params.set(param);
  }
  for (const Document& param : options.params) params.set(param);
  return params;
}

std::vector<Document> one_or_more(const Document* node) {
  if (node == nullptr) return {};
  return node->kind == Document::Kind::Scalar ? std::vector{*node} : node->as_list();
}

Document as_template(Document node) {
  if (node.kind == Document::Kind::Map && node.items.size() == 1 &&
      node.items[0].kind == Document::Kind::Null) {
    node.text = "{" + node.items[0].key + "}";
    node.kind = Document::Kind::Scalar;
    node.items.clear();
  }
  if (node.kind == Document::Kind::Null) {
    node.kind = Document::Kind::Scalar;
    node.text.clear();
  }
  node.as_text();
  return node;
}

std::vector<Document> words_in(const Document* node) {
  std::vector<Document> words;
  if (node == nullptr) return words;
  if (node->kind == Document::Kind::List) {
    for (const Document& item : node->items) words.push_back(as_template(item));
    return words;
  }
  Document word = as_template(*node);
  try {
    for (const std::string& text : split_words(std::string(word.text)))
      words.emplace_back(word).text = text;
  } catch (const Error& error) {
    throw Error(word.where, error.cause(), error.remedy());
  }
  return words;
}

}  // namespace loopcast
