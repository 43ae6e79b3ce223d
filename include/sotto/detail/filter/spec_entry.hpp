// The spec's grammar. One constexpr parser serves the floor and every spec.
//
//   spec     = entries separated by ",", ";" or line ends
//   entry    = level | selector "=" level
//   selector = [path] [":" line ["-" line]] ["@" channel] ["[" key "=" value "]"]
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "condition.hpp"
#include "level.hpp"
#include "path.hpp"
#include "words.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// How specific an entry is. Of two entries that match, the more specific one wins, and the members
// are compared in turn to find it.
struct specificity {
  bool has_line = false;
  bool has_channel = false;
  bool has_exact_channel = false;
  int channel_literals = 0;
  bool has_path = false;
  bool has_no_wildcard = true;
  int components = 0;
  int literals = 0;
  int narrowness = 0;

  constexpr bool is_below(const specificity& other) const {
    for (const int difference :
         {has_line - other.has_line, has_channel - other.has_channel,
          has_exact_channel - other.has_exact_channel, channel_literals - other.channel_literals,
          has_path - other.has_path, has_no_wildcard - other.has_no_wildcard,
          components - other.components, literals - other.literals}) {
      if (difference != 0) return difference < 0;
    }
    return narrowness < other.narrowness;
  }
};

// One entry, good or bad. Its views point into the text of the spec, which must outlive it.
struct spec_entry {
  std::string_view text;
  std::string_view error;    // why the entry is bad, or empty
  std::string_view path;     // empty: any file
  std::string_view channel;  // empty: any channel, or none
  int first_line = 0;        // 0: any line
  int last_line = 0;
  level threshold = level::info;
  specificity rank;
  field_condition condition;

  // Such an entry has no rank among the others: it only adds to what they enable.
  constexpr bool has_condition() const { return !condition.text.empty(); }

  // Whether the entry's path and channel match. covers_line() answers for the line.
  constexpr bool covers(std::string_view file, std::string_view file_channel,
                        letter_case letters = letter_case::exact) const {
    return (channel.empty() || name_matches(channel, file_channel, letters)) &&
           (path.empty() || path_matches(path, file, letters));
  }

  // Whether it picks some statements by path or channel, as an exclusive sink needs.
  constexpr bool is_selective() const { return rank.has_path || rank.has_channel; }

  constexpr bool covers_line(int line) const {
    return !rank.has_line || (first_line <= line && line <= last_line);
  }
};

// Whether an entry can name the channel. '#' begins a comment in a watched file.
constexpr bool is_valid_channel(std::string_view name) {
  return last_of(name, ",;=:@*?/\\#\r\n") == std::string_view::npos &&
         trim(name).size() == name.size();
}

// This and the next two return the cause of an error, or nothing.
SOTTO_DETAIL_COLD constexpr std::string_view parse_lines(std::string_view text, spec_entry& entry) {
  constexpr std::uint64_t highest = INT32_MAX;
  const std::size_t dash = last_of(text, "-");
  const auto first = parse_number(trim(text.substr(0, dash)), highest);
  const auto last = parse_number(trim(text.substr(dash + 1)), highest);
  if (!first || !last || *first == 0)
    return "':' must be followed by a line or a range, as in 12-40";
  if (*last < *first) return "the line range ends before it starts";
  entry.first_line = static_cast<int>(*first);
  entry.last_line = static_cast<int>(*last);
  return {};
}

// Refuses the typing mistakes that would pass for a path, and so match nothing without a word.
SOTTO_DETAIL_COLD constexpr std::string_view check_path(std::string_view path) {
  if (path.front() == '"' || path.front() == '\'') return "write the path without quotes";
  if (path.starts_with("\xc2\xa0") || path.ends_with("\xc2\xa0")) {
    return "it has a no-break space, as text copied from a web page may";
  }
  if (path.back() == ']') return "a condition is [key=value]";
  std::size_t word = 0;
  while (word < path.size() && !is_blank(path[word])) ++word;
  if (path.starts_with("SOTTO_") || trim(path.substr(word)).starts_with("SOTTO_"))
    return "a spec holds only what follows 'SOTTO_LOG='";
  if (word < path.size() && parse_level(path.substr(0, word))) {
    return "separate entries with ',' or ';', or write '?' for a blank that is part of the path";
  }
  return {};
}

SOTTO_DETAIL_COLD constexpr std::string_view parse_selector(std::string_view text,
                                                            spec_entry& entry) {
  if (last_of(text, "=") != std::string_view::npos) {
    return "it has more than one '='; separate entries with ',' or ';'";
  }
  // Splits off what follows `mark`, which counts only after the last slash.
  const auto take_suffix = [&text](std::string_view mark, std::string_view& suffix) {
    const std::size_t at = last_of(text, mark);
    if (at == std::string_view::npos || at < text.size() - base_name(text).size()) return false;
    suffix = trim(text.substr(at + 1));
    text = trim(text.substr(0, at));
    return true;
  };
  if (take_suffix("@", entry.channel)) {
    if (entry.channel.empty()) return "'@' must be followed by a channel";
    if (last_of(entry.channel, ":") != std::string_view::npos) return "lines go before the channel";
    if (last_of(entry.channel, "?") != std::string_view::npos)
      return "a channel takes no wildcard but '*'";
  }
  if (std::string_view lines; take_suffix(":", lines)) {
    if (const std::string_view error = parse_lines(lines, entry); !error.empty()) return error;
  }
  if (last_of(base_name(text), ":@") != std::string_view::npos) {
    return "it has more than one ':' or '@' after the file's name";
  }
  if (text.empty() || same_word(text, "*") || same_word(text, "default")) return {};
  if (base_name(text).empty() || reversed_path(text).done()) {
    return "the path names a folder; end it with '/*' for the files in it";
  }
  entry.path = text;
  return check_path(text);
}

SOTTO_DETAIL_COLD constexpr specificity rank_of(const spec_entry& entry) {
  specificity rank{.has_line = entry.first_line != 0,
                   .has_channel = !entry.channel.empty(),
                   .has_path = !entry.path.empty(),
                   .components = entry.path.empty() ? 0 : 1,
                   .narrowness = entry.first_line - entry.last_line};
  for (const char c : entry.channel) rank.channel_literals += c != '*' ? 1 : 0;
  rank.has_exact_channel =
      rank.has_channel && last_of(entry.channel, "*") == std::string_view::npos;
  for (reversed_path path(entry.path); !path.done(); path.advance()) {
    if (path.peek() == '/') ++rank.components;
    if (path.peek() == '*' || path.peek() == '?') {
      rank.has_no_wildcard = false;
    } else {
      ++rank.literals;
    }
  }
  return rank;
}

// Reads the condition that starts at `open`, and checks that only the level follows it.
SOTTO_DETAIL_COLD constexpr std::string_view take_condition(std::size_t open, spec_entry& entry) {
  const std::string_view error = parse_condition(entry.text.substr(open), entry.condition);
  if (!error.empty()) return error;
  const std::string_view rest = trim(entry.text.substr(open + entry.condition.text.size()));
  if (rest.empty()) return "a level must follow the condition, as in [user=ann]=debug";
  if (rest.front() == '[') return "an entry takes only one condition";
  if (rest.front() != '=') return "the condition goes last, just before '='";
  return last_of(rest, "=") == 0 ? "" : "separate entries with ',' or ';'";
}

constexpr spec_entry parse_entry(std::string_view text) {
  spec_entry entry;
  entry.text = text;
  const std::size_t open = start_of_condition(text);
  if (open != std::string_view::npos) entry.error = take_condition(open, entry);
  if (!entry.error.empty()) return entry;
  const std::size_t equals = last_of(text, "=");
  const bool bare = equals == std::string_view::npos;
  const std::string_view level_text = unquoted(trim(text.substr(equals + 1)));
  if (const auto threshold = parse_level(level_text)) {
    entry.threshold = *threshold;
    if (!bare)
      entry.error = parse_selector(trim(text.substr(0, open < equals ? open : equals)), entry);
    if (entry.has_condition() && entry.threshold == level::fatal)
      entry.error = "an entry with a condition only adds records, so it cannot turn any off";
    entry.rank = rank_of(entry);
  } else if (level_text.empty()) {
    entry.error = "the level is missing after '='";
  } else if (bare) {
    entry.error =
        "it is neither a level (off, error, warning, info, debug, trace, -1..99) nor "
        "selector=level";
  } else {
    entry.error =
        "the level is not one of off, fatal, error, warning, info, debug, trace or -1..99";
  }
  return entry;
}

// Visits each entry that is not empty, bad ones included.
template <class Visit>
constexpr void for_each_entry(std::string_view spec, Visit visit) {
  std::size_t start = 0;
  quote_tracker quotes;
  for (std::size_t end = 0; end <= spec.size(); ++end) {
    const char c = end < spec.size() ? spec[end] : '\n';
    if (c != '\n' && c != '\r' && (quotes.is_quoted(c) || (c != ',' && c != ';'))) continue;
    quotes = {};
    const std::string_view text = trim(spec.substr(start, end - start));
    if (!text.empty()) visit(parse_entry(text));
    start = end + 1;
  }
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
