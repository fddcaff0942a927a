#include "workloads/rewrite/revision.hpp"

#include <algorithm>
#include <cassert>
#include <filesystem>
#include <numeric>

#include "common/process.hpp"
#include "common/scratch_folder.hpp"
#include "common/text.hpp"
#include "common/text_file.hpp"

namespace loopcast::rewrite {
namespace {

namespace fs = std::filesystem;

int line_at(std::string_view text, std::size_t offset) {
  return static_cast<int>(std::ranges::count(text.substr(0, offset), '\n'));
}

std::string_view indentation_of(std::string_view line) {
  return line.substr(0, line.find_first_not_of(" \t"));
}

/// Without blanks, and without whatever hangs on the encoding.
std::string plain(std::string_view line) {
  std::string kept;
  std::ranges::copy_if(line, std::back_inserter(kept),
                       [](char one) { return one > ' ' && one < 127; });
  return kept;
}

/// `patch` refuses a path that is absolute.
std::string name_for_patch(const std::string& path) {
  return fs::path(path).is_absolute() ? fs::proximate(path) : fs::path(path).lexically_normal();
}

}  // namespace

Revision::Revision(const ir::SourceFile& file)
    : original_(file), text_(file.text), origins_(line_at(text_, text_.size()) + 1) {
  std::iota(origins_.begin(), origins_.end(), 0);
}

int Revision::original_line(int line) const {
  const auto index = static_cast<std::size_t>(line - original_.first_line);
  return index < origins_.size() ? origins_[index] + original_.first_line : line;
}

int Revision::moved_line(int line, const Edits& edits) const {
  const std::vector<std::string_view> lines = split(text_, '\n');
  const auto index = static_cast<std::size_t>(line - original_.first_line);
  if (index >= lines.size()) return line;
  const std::size_t first =
      lines[index].data() - text_.data() + indentation_of(lines[index]).size();
  for (const Edit& edit : edits) {
    if (edit.end <= first)
      line += line_at(edit.text, edit.text.size()) - line_at(text_, edit.end) +
              line_at(text_, edit.begin);
  }
  return line;
}

void Revision::apply(Edits edits) {
  std::ranges::stable_sort(edits, {},
                           [](const Edit& edit) { return std::pair(edit.begin, edit.end); });
  edits.push_back({text_.size(), text_.size()});
  std::string text;
  std::vector<int> origins{origins_.front()};
  std::size_t done = 0, old_line = 0;
  bool is_blank = true;  // The new line so far. Its first character decides where it comes from.
  const auto add = [&](char character) {
    text += character;
    if (is_blank && character > ' ') origins.back() = origins_[old_line];
    is_blank = character == '\n' || (is_blank && character <= ' ');
    if (character == '\n') origins.push_back(origins_[old_line]);
  };
  for (const Edit& edit : edits) {
    assert(done <= edit.begin && edit.begin <= edit.end && "edits do not overlap");
    for (; done < edit.begin; ++done) {
      old_line += text_[done] == '\n' ? 1 : 0;
      add(text_[done]);
    }
    std::ranges::for_each(edit.text, add);
    for (; done < edit.end; ++done) old_line += text_[done] == '\n' ? 1 : 0;
  }
  text_ = std::move(text);
  origins_ = std::move(origins);
}

std::optional<std::string> Revision::as_saved() const {
  const std::string bytes = fs::is_regular_file(original_.name) ? read_file(original_.name) : "";
  const std::size_t mark = bytes.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  const std::vector<std::string_view> saved = split(std::string_view(bytes).substr(mark), '\n');
  std::vector<std::string_view> before = split(original_.text, '\n'), after = split(text_, '\n');
  if (before.back().empty() && after.back().empty()) {
    before.pop_back();
    after.pop_back();
  }
  // Code in a workload file starts further down, and is indented.
  const auto skipped = static_cast<std::size_t>(original_.first_line - 1);
  std::string_view margin;
  for (std::size_t line = before.size(); line-- > 0;) {
    if (skipped + line >= saved.size() || plain(saved[skipped + line]) != plain(before[line]) ||
        bytes.find('\0') != std::string::npos)
      return {};
    if (trim(before[line]).empty()) continue;
    margin = indentation_of(saved[skipped + line]);
    margin.remove_suffix(std::min(margin.size(), indentation_of(before[line]).size()));
  }
  const std::string_view ending = saved[skipped].ends_with('\r') ? "\r" : "";
  std::vector<std::string> lines(saved.begin(), saved.begin() + skipped);
  for (std::size_t line = 0; line < after.size(); ++line) {
    const std::size_t origin = origins_[line];
    if (origin < before.size() && after[line] == before[origin]) {
      lines.emplace_back(saved[skipped + origin]);
    } else {
      lines.emplace_back(margin).append(after[line]).append(ending);
    }
  }
  lines.insert(lines.end(), saved.begin() + skipped + before.size(), saved.end());
  return bytes.substr(0, mark) + join(lines, "\n");
}

std::string Revision::patch() const {
  const std::optional<std::string> revised = as_saved();
  if (!revised) {
    throw Error({original_.name}, "no patch can be written for this program",
                "save its code in a C file of your own, as UTF-8");
  }
  const ScratchFolder scratch;
  write_file(scratch.file("old"), read_file(original_.name));
  write_file(scratch.file("new"), *revised);
  const std::string label = name_for_patch(original_.name) + '\t';  // It may have blanks.
  return run_program({"diff", "--text", "-u", "--label", label, "--label", label,
                      scratch.file("old"), scratch.file("new")})
      .out;
}

}  // namespace loopcast::rewrite
