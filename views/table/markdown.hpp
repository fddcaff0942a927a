// Text and tables as GitHub's and GitLab's Markdown.
#pragma once

#include <string>
#include <string_view>

#include "views/table/table.hpp"

namespace loopcast {

/// Shows as it is written, in a cell or within a line: it makes no markup, link, mention or emoji.
std::string markdown_text(std::string_view text);

/// The cells are those of the text format, and numbers align right.
std::string to_markdown(const Table& table);

}  // namespace loopcast
