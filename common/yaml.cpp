// Documents to and from YAML text. The one file that includes yaml-cpp.
#include <fmt/core.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/emitterstyle.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <sstream>

#include "common/document.hpp"
#include "common/limits.hpp"
#include "common/quantity.hpp"
#include "common/text.hpp"
#include "common/text_file.hpp"

namespace loopcast {
namespace {

using Kind = Document::Kind;

/// A YAML file may hold so many bytes of text for each value that it may hold.
constexpr std::size_t bytes_a_value = 128;

Error tab_error(const Location& where) {
  return {where, "this line is indented with a tab, which YAML does not allow",
          "indent with spaces"};
}

/// Builds the tree from the parser's events, since yaml-cpp's own tree hides duplicate keys.
class Builder : public YAML::EventHandler {
 public:
  Builder(std::string_view text, std::string file, std::string folder)
      : text_(text), file_(std::move(file)), folder_(std::move(folder)) {}

  Document take() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // One more is let pass, for a `---` at the very end.
    if (++documents_ > 2) reject_more(locate(mark));
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Document node = make(Kind::Null, mark);
    const std::string_view written = text_.substr(std::min<std::size_t>(mark.pos, text_.size()), 4);
    if (lower_case(written) == "null" || written.starts_with('~')) node.text = "null";  // Not bare.
    add(std::move(node), anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Document node = make(Kind::Scalar, mark, tag);
    node.text = value;
    std::string_view written = text_.substr(std::min<std::size_t>(mark.pos, text_.size()));
    if (anchor != YAML::NullAnchor)
      written = trim(written.substr(std::min(written.find_first_of(" \t\n"), written.size())));
    if (written.starts_with('|') || written.starts_with('>')) {
      node.where.line += 1;
      node.where.column = 0;
    }
    // yaml-cpp takes the rest of the file as the text.
    if ((written.starts_with('"') || written.starts_with('\'')) &&
        written.find(written[0], 1) == std::string_view::npos)
      throw Error(node.where, "this quotation mark is never closed", "add the closing mark");
    add(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end())
      throw Error(locate(mark), "this alias stands inside its own anchor", "write the value out");
    charge_tree(found->second, open_.size(), locate(mark));
    add(found->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    open_.push_back({make(Kind::List, mark, tag), anchor, style == YAML::EmitterStyle::Flow});
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    open_.push_back({make(Kind::Map, mark, tag), anchor, style == YAML::EmitterStyle::Flow});
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  /// A list or map whose end has not come yet.
  struct Open {
    Document node;
    YAML::anchor_t anchor;
    bool in_brackets;
    std::optional<Document> key;  ///< Waiting for its value.
    std::map<std::string, int> key_lines;
    Document merged;  ///< The value of `<<`.
  };

  Location locate(const YAML::Mark& mark) const { return {file_, mark.line + 1, mark.column + 1}; }

  [[noreturn]] static void reject_more(const Location& where) {
    throw Error(where, "more follows here after the end of the YAML document",
                "keep one document in a file, and check the indentation and any '---'");
  }

  void charge(std::size_t bytes, std::size_t level, const Location& where) {
    bytes_ += bytes;
    if (level > most_levels_)
      throw limits::nesting.passed(where, "the nesting here",
                                   "check for brackets that are not closed");
    // An alias counts as all that it stands for.
    if (std::max(++values_, bytes_ / bytes_a_value) > most_values_)
      throw limits::yaml_values.passed(
          where, "with its aliases written out, the file",
          "use fewer aliases of aliases, or move bulk data to a file of its own");
  }

  void charge_tree(const Document& node, std::size_t level, const Location& where) {
    charge(node.key.size() + node.text.size(), level, where);
    for (const Document& item : node.items) charge_tree(item, level + 1, where);
  }

  Document make(Kind kind, const YAML::Mark& mark, const std::string& tag = "") {
    Document node{.kind = kind, .where = locate(mark), .folder = folder_};
    charge(0, open_.size(), node.where);
    if (tag.size() > 1 && !tag.starts_with("tag:yaml.org,2002:"))
      throw Error(node.where, fmt::format("YAML takes {} for a tag", in_quotes(tag)),
                  "put text that starts with '!' in quotes");
    if (kind == Kind::Scalar && !open_.empty() && !open_.back().in_brackets && mark.column < 1000 &&
        mark.column <= mark.pos && static_cast<std::size_t>(mark.pos) <= text_.size()) {
      const std::string_view before = text_.substr(mark.pos - mark.column, mark.column);
      if (trim(before).empty() && before.find('\t') != std::string_view::npos)
        throw tab_error(node.where);
    }
    return node;
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    const auto inherit = [&](const Document& source) {
      for (const Document& item : source.as_map())
        if (done.key_lines.emplace(item.key, 0).second) done.node.items.push_back(item);
    };
    if (done.merged.kind == Kind::List)
      for (const Document& source : done.merged.items) inherit(source);
    else
      inherit(done.merged);
    add(std::move(done.node), done.anchor);
  }

  void add(Document node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    if (open_.empty()) {
      if (documents_ == 1)
        root_ = std::move(node);
      else if (node.kind != Kind::Null)
        reject_more(node.where);
    } else if (open_.back().node.kind == Kind::List) {
      open_.back().node.items.push_back(std::move(node));
    } else if (open_.back().key) {
      add_value(open_.back(), std::move(node));
    } else {
      add_key(open_.back(), std::move(node));
    }
  }

  static void add_key(Open& map, Document key) {
    if (key.kind != Kind::Scalar)
      throw Error(key.where, "a key must be a name", "check the colons, commas and brackets here");
    const auto [first, added] = map.key_lines.emplace(key.text, key.where.line);
    if (!added)
      throw Error(key.where,
                  fmt::format("duplicate key {}, first given on line {}", in_quotes(key.text),
                              first->second),
                  "keep one of the two");
    map.key = std::move(key);
  }

  static void add_value(Open& map, Document value) {
    value.key = std::move(map.key->text);
    value.key_line = map.key->where.line;
    if (value.kind != Kind::Scalar) value.where = map.key->where;
    map.key.reset();
    if (value.key == "<<")
      map.merged = std::move(value);
    else
      map.node.items.push_back(std::move(value));
  }

  std::string_view text_;
  std::string file_;
  std::string folder_;
  Document root_{.where = {file_}, .folder = folder_};
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Document> anchors_;
  int documents_ = 0;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
  std::size_t most_levels_ = limits::nesting.value();
  std::size_t most_values_ = limits::yaml_values.value();
};

Error explain(const YAML::Exception& failure, std::string_view text, const std::string& file) {
  const auto lines = split(text.substr(0, text.find_last_not_of('\n') + 1), '\n');
  const int line = std::clamp<int>(failure.mark.line + 1, 1, lines.size());
  for (int number = 1; number <= line; ++number) {
    const std::string_view content = lines[number - 1];
    if (content.starts_with("```"))
      return {{file, number}, "this line is a Markdown fence, not YAML", "remove the ``` lines"};
    if (number + 1 >= line && content.find("\u00a0") != std::string_view::npos)
      return {{file, number},
              "this line has a no-break space, which YAML does not take for a space",
              "type ordinary spaces instead"};
    const std::string_view indent = content.substr(0, content.find_first_not_of(" \t"));
    // Further up, a tab after spaces may well belong to a block of code.
    const bool suspect =
        number == line ? indent.find('\t') != std::string_view::npos : indent.starts_with('\t');
    if (suspect && !trim(content).empty() && !trim(content).starts_with('#'))
      return tab_error({file, number});
  }
  std::string remedy = "check the indentation, and put text that holds ': ' or '#' in quotes";
  if (failure.msg.find("flow") != std::string::npos)
    remedy = "close every '[' and '{' here or above, and put commas between their items";
  if (failure.msg.find("alias") != std::string::npos ||
      failure.msg.find("anchor") != std::string::npos)
    remedy = "put text that starts with '*' or '&' in quotes";
  return {{file, line, failure.mark.column + 1}, "this is not valid YAML: " + failure.msg, remedy};
}

Document parse(std::string text, const std::string& file, const std::string& folder) {
  limits::yaml_values.check(static_cast<double>(text.size()) / bytes_a_value, {file},
                            "the file's text, at 128 B a value,",
                            "move bulk data to a file of its own");
  if (!text.ends_with('\n')) text += '\n';
  std::istringstream stream(text);
  Builder builder(text, file, folder);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) continue;
  } catch (const YAML::Exception& failure) {
    throw explain(failure, text, file);
  }
  Document document = builder.take();
  const Document* format = document.find("format");
  if (format != nullptr && parse_integer(format->text) != 1)
    throw Error(format->where, fmt::format("format {} is not known", in_quotes(format->text)),
                "this version of loopcast reads 'format: 1'");
  return document;
}

/// Whether a `|` block gives this very text back.
bool suits_block(const std::string& text) {
  return text.ends_with('\n') && !text.ends_with("\n\n") && text.find_first_of(" \t\n") != 0 &&
         std::none_of(text.begin(), text.end(), [](unsigned char letter) {
           return letter < ' ' && letter != '\n' && letter != '\t';
         });
}

bool suits_one_line(const Document& node) {
  std::size_t width = node.key.size();
  for (const Document& item : node.items) {
    if (!item.items.empty() || item.text.find('\n') != std::string::npos) return false;
    width += item.key.size() + item.text.size() + 4;
  }
  return width <= 90;
}

void emit(YAML::Emitter& out, const Document& node, bool top) {
  if (node.kind == Kind::Null) {
    out << YAML::Null;
  } else if (node.kind == Kind::Scalar) {
    if (suits_block(node.text))
      out << YAML::Literal << node.text.substr(0, node.text.size() - 1);
    else
      out << node.text;
  } else {
    const bool is_map = node.kind == Kind::Map;
    if (node.items.empty() || (!top && suits_one_line(node))) out << YAML::Flow;
    out << (is_map ? YAML::BeginMap : YAML::BeginSeq);
    for (const Document& item : node.items) {
      if (is_map && item.key.size() > 128) out << YAML::LongKey;  // Escapes may pass 1024.
      if (is_map) out << YAML::Key << item.key << YAML::Value;
      emit(out, item, false);
    }
    out << (is_map ? YAML::EndMap : YAML::EndSeq);
  }
}

}  // namespace

Document parse_document(std::string_view text, const std::string& file_name) {
  return parse(decode_text(std::string(text), file_name), file_name, "");
}

Document read_document(const std::string& path) {
  return parse(read_text_file(path), path, std::filesystem::path(path).parent_path());
}

std::string to_yaml(const Document& document) {
  YAML::Emitter out;
  out.SetNullFormat(YAML::LowerNull);
  emit(out, document, true);
  return std::string(out.c_str()) + "\n";
}

}  // namespace loopcast
