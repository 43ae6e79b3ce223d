#include "index.hpp"

#include <algorithm>
#include <cctype>
#include <sotto/log.hpp>
#include <tuple>

std::size_t word_index::add(std::istream& text) {
  constexpr std::size_t shortest_word = 4;
  std::size_t words = 0;
  std::string word;
  while (text) {
    const int next = text.get();
    if (std::isalpha(next) != 0) {
      word += static_cast<char>(std::tolower(next));
      continue;
    }
    if (word.size() >= shortest_word) {
      ++words;
      // In the innermost loop for good: while it is off, it costs one comparison.
      if (++counts_[word] == 1) SOTTO_VLOG(2, "new word '{}'", word);
    }
    word.clear();
  }
  return words;
}

std::vector<word_count> word_index::most_common(std::size_t n) const {
  SOTTO_CHECK_LE(n, size()) << "the index has too few words";
  std::vector<word_count> ranking;
  ranking.reserve(size());
  for (const auto& [word, count] : counts_) ranking.push_back({word, count});
  std::sort(ranking.begin(), ranking.end(), [](const word_count& a, const word_count& b) {
    return std::tie(b.count, a.word) < std::tie(a.count, b.word);
  });
  ranking.resize(n);
  return ranking;
}
