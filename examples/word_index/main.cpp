// word_index FOLDER [N]: prints the N most common words of the text files in a folder.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <sotto/log.hpp>
#include <string_view>

#include "index.hpp"
#include "scanner.hpp"

namespace {

std::optional<std::size_t> parse_count(std::string_view text) {
  std::size_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return count;
}

}  // namespace

int main(int argc, char** argv) {
  const auto wanted = argc == 3 ? parse_count(argv[2]) : std::nullopt;
  if ((argc != 2 && !wanted) || !std::filesystem::is_directory(argv[1])) {
    fmt::print(stderr, "usage: word_index FOLDER [N]\n");
    return 2;
  }

  word_index index;
  const std::size_t files = scan(argv[1], index);
  SOTTO_INFO("indexed {} files", files).with("distinct_words", index.size());

  // An N that is too large is passed on, to show what a failed check looks like.
  const std::size_t n = wanted.value_or(std::min<std::size_t>(3, index.size()));
  for (const auto& [word, count] : index.most_common(n)) fmt::print("{:7} {}\n", count, word);
}
