// Holds what grows with a log in a fixed amount of memory, and the rest in a temporary file.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <functional>
#include <queue>
#include <sotto/detail/output/warning.hpp>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include "temporary_file.hpp"

namespace sotto_tool {

// An array that keeps up to 4 MiB of its pages in memory, and needs no file until it is larger. A
// page may leave at any call, so elements are copied in and out. Any call throws
// std::runtime_error if the file fails.
template <class Element>
class spilled_array {
  static_assert(std::is_trivially_copyable_v<Element>);

 public:
  std::size_t size() const noexcept { return size_; }

  Element get(std::size_t index) { return page_of(index).elements[index % page_length]; }

  void set(std::size_t index, const Element& value) {
    page& holder = page_of(index);
    holder.elements[index % page_length] = value;
    holder.has_changed = true;
  }

  // Returns the new element's index.
  std::size_t add(const Element& value) {
    set(size_, value);
    return size_++;
  }

 private:
  static constexpr std::size_t page_length = 4096 / sizeof(Element);
  static constexpr std::size_t page_size = page_length * sizeof(Element);
  static constexpr std::size_t slot_count = 1021;  // a prime, so that strides do not share a slot

  struct page {
    std::size_t number = SIZE_MAX;
    bool has_changed = false;
    std::vector<Element> elements;
  };

  page& page_of(std::size_t index) {
    const std::size_t number = index / page_length;
    page& slot = slots_[number % slot_count];
    if (slot.number == number) return slot;
    if (std::exchange(slot.has_changed, false)) transfer(::pwrite, slot);
    slot.number = number;
    slot.elements.resize(page_length);
    if (number * page_length < size_) transfer(::pread, slot);
    return slot;
  }

  template <class Call>
  void transfer(Call call, page& each) {
    if (!file_) file_ = temporary_file();
    if (!file_) fail(file_.error());
    const ssize_t count = call(file_.descriptor(), each.elements.data(), page_size,
                               static_cast<off_t>(each.number * page_size));
    if (count != static_cast<ssize_t>(page_size)) fail(count < 0 ? errno : ENOSPC);
  }

  [[noreturn]] static void fail(int error) {
    throw std::runtime_error("a log of this size needs a temporary file, in $TMPDIR or /tmp: " +
                             sotto::detail::error_text(error));
  }

  std::vector<page> slots_ = std::vector<page>(slot_count);
  std::size_t size_ = 0;
  sotto::detail::file file_;
};

// Gives `use` the elements from the least to the greatest. It sorts runs of 4 MiB in their places,
// and then merges them.
template <class Element, class Use>
void for_each_in_order(spilled_array<Element>& all, Use use) {
  constexpr std::size_t run_length = (std::size_t{4} << 20) / sizeof(Element);
  using head = std::pair<Element, std::size_t>;  // the next element of a run, and its index
  std::priority_queue<head, std::vector<head>, std::greater<>> heads;
  for (std::size_t start = 0; start < all.size(); start += run_length) {
    std::vector<Element> run(std::min(run_length, all.size() - start));
    for (std::size_t i = 0; i < run.size(); ++i) run[i] = all.get(start + i);
    std::sort(run.begin(), run.end());
    for (std::size_t i = 0; i < run.size(); ++i) all.set(start + i, run[i]);
    heads.emplace(run.front(), start);
  }
  while (!heads.empty()) {
    const auto [least, index] = heads.top();
    heads.pop();
    use(least);
    const std::size_t next = index + 1;
    if (next < all.size() && next % run_length != 0) heads.emplace(all.get(next), next);
  }
}

}  // namespace sotto_tool
