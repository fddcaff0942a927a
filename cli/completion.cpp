// loopcast completion: bash's completion script, and the answers that the script asks for.
#include <algorithm>
#include <filesystem>

#include "cli/flags.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "platforms/fields.hpp"
#include "platforms/machine_file.hpp"
#include "studies/experiment/setting_words.hpp"
#include "workloads/catalog.hpp"

namespace loopcast::cli {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view script = R"script(# Completion for loopcast, which works out the choices.
_loopcast() {
  local choice
  COMPREPLY=()
  while IFS= read -r choice; do
    if [[ $choice == :files ]]; then
      compopt -o filenames 2>/dev/null
      mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$2")
    else
      [[ $choice == *[=.] ]] && compopt -o nospace 2>/dev/null
      COMPREPLY+=("$choice")
    fi
  done < <("${1/#\~/$HOME}" completion --after "${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
}
complete -F _loopcast loopcast
)script";

struct Choices {
  Words words;  ///< Each stands for the whole of the word being typed.
  bool files = false;
};

template <class Names>
Words with_prefix(std::string_view prefix, const Names& names, std::string_view suffix = "") {
  Words words;
  words.reserve(std::size(names));
  for (const auto& name : names) words.push_back(std::string(prefix).append(name).append(suffix));
  return words;
}

void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

Words catalog_names(std::span<const EmbeddedFile> catalog) {
  Words names;
  for (const EmbeddedFile& file : catalog) names.push_back(std::filesystem::path(file.name).stem());
  return names;
}

/// A key with a part of the user's own is offered up to that part.
Words setting_keys(std::string_view word) {
  Words keys;
  for (const SettingKind& kind : setting_kinds()) {
    const std::size_t own = kind.key.find_first_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    keys.push_back(std::string(kind.key.substr(0, own)) + (own == kind.key.npos ? "=" : ""));
    const std::size_t after_own = kind.key.find('.', own);
    const std::size_t typed = word.find('.', own);
    if (after_own != kind.key.npos && typed != word.npos && word.starts_with(keys.back()))
      keys.push_back(std::string(word.substr(0, typed)).append(kind.key.substr(after_own)) + "=");
  }
  if (!word.starts_with("machine.")) return keys;
  append(keys, with_prefix("machine.", names_of(machine_fields()), "="));
  append(keys, with_prefix("machine.tlb.", names_of(tlb_fields()), "="));
  for (const char* level : {"machine.caches.L1.", "machine.caches.L2.", "machine.caches.L3."})
    append(keys, with_prefix(level, names_of(cache_fields()), "="));
  return keys;
}

Choices for_setting(std::string_view word) {
  const std::size_t equals = word.find('=');
  if (equals == word.npos) return {setting_keys(word)};
  const SettingKind& kind = *classify(std::string(word.substr(0, equals)), {}).kind;
  const std::string_view typed = word.substr(0, word.find_last_of("=,") + 1);
  if (kind.key == "machine" || kind.values == "as machine")
    return {with_prefix(typed, catalog_names(machine_catalog())), true};
  if (kind.key == "workload") return {with_prefix(typed, catalog_names(workload_catalog())), true};
  return {with_prefix(typed, words_of(kind).words), kind.values.starts_with("a file")};
}

Choices for_value(const Flag& flag, std::string_view word) {
  const std::string& kind = flag.value_name;
  if (kind.starts_with("KEY=")) return for_setting(word);
  if (flag.name == "--machine") return {catalog_names(machine_catalog()), true};
  if (kind.find('|') != kind.npos) return {with_prefix("", split(kind, '|'))};
  return {.files = kind.ends_with("FILE") || kind == "FOLDER"};
}

Choices for_operand(const Operand& operand) {
  if (operand.name.empty()) return {};
  if (operand.name == "KIND") {  // Its help ends with the choices.
    Words kinds;
    for (const std::string_view item : split(operand.help, ','))
      kinds.emplace_back(split(item, ' ').back());
    return {kinds};
  }
  Choices choices{.files = true};
  if (operand.name == "INPUT" || operand.name == "NAME_OR_FILE")
    choices.words = catalog_names(workload_catalog());
  if (operand.name == "NAME_OR_FILE") append(choices.words, catalog_names(machine_catalog()));
  return choices;
}

/// For the last of `words`, which start with the program's name.
Choices choices_for(const std::vector<std::string_view>& words) {
  const std::vector<Command> all = commands();
  const std::string_view word = words.back();
  if (words.size() <= 2 && word.starts_with('-')) return {{"--help", "--version"}};
  if (words.size() <= 2 || words[1] == "help") return {with_prefix("", names_of(all))};
  const Command& command = find_named(all, words[1], "command", {});
  Words flags{"--help"};
  for (const Flag& flag : command.flags) {
    if (flag.is_hidden) continue;
    for (const std::string_view name : split(flag.name, ',')) {
      flags.emplace_back(name);
      if (flag.value_name.empty()) continue;
      if (name == words[words.size() - 2]) return for_value(flag, word);
      if (const std::string joined = flags.back() + "="; word.starts_with(joined)) {
        const Choices values = for_value(flag, word.substr(joined.size()));
        return {with_prefix(joined, values.words), values.files};
      }
    }
  }
  return word.starts_with('-') ? Choices{flags} : for_operand(command.operand);
}

std::string answer(std::string_view line) {
  std::vector<std::string_view> words = split(line, ' ');
  const std::string_view word = words.back();
  std::erase(words, "");
  if (word.empty()) words.push_back(word);
  Choices choices = choices_for(words);
  std::ranges::sort(choices.words);
  choices.words.erase(std::unique(choices.words.begin(), choices.words.end()), choices.words.end());
  // Bash replaces only what follows the last of these signs.
  const std::size_t kept = word.find_last_of("=:") + 1;
  std::string text;
  for (const std::string& choice : choices.words) {
    if (choice.starts_with(word) && !(choice == word && word.ends_with('.')))
      text += choice.substr(kept) + "\n";
  }
  return choices.files ? text + ":files\n" : text;
}

int complete(const Arguments& arguments) {
  format_from(arguments);  // Checks -o.
  write_output(arguments, arguments.has("--after") ? answer(arguments.value("--after")) : script);
  return exit_done;
}

}  // namespace

Command completion_command() {
  return {.name = "completion",
          .summary = "Print the script with which bash completes commands, flags and settings",
          .flags = {{"--after", "LINE",
                     "Print the completions of this command line, and not the script"},
                    output_flags().back()},
          .examples = {"loopcast completion -o loopcast.bash"},
          .run = complete};
}

}  // namespace loopcast::cli
