#pragma once

#include <cstddef>
#include <istream>
#include <string>
#include <unordered_map>
#include <vector>

struct word_count {
  std::string word;
  std::size_t count;
};

// Counts words: runs of four or more ASCII letters, in any case.
class word_index {
 public:
  // Returns how many words `text` held.
  std::size_t add(std::istream& text);

  std::size_t size() const { return counts_.size(); }

  // Requires n <= size().
  std::vector<word_count> most_common(std::size_t n) const;

 private:
  std::unordered_map<std::string, std::size_t> counts_;
};
