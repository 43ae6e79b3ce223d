// Shares encoded items that never change, such as the fields of a logger or of a saved context.
#pragma once

#include <atomic>
#include <new>
#include <string_view>
#include <utility>

#include "condition_mask.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Copies share one block of bytes and an atomic count, so they may be used on any threads with no
// lock. A std::shared_ptr would not do: it holds a pointer to its deleter, which would dangle once
// the plugin that made a logger has been unloaded.
class shared_items {
 public:
  shared_items() = default;

  explicit shared_items(std::string_view items) : size_(items.size()) {
    if (items.empty()) return;
    count_ = new (::operator new(sizeof(counter) + size_)) counter;
    items.copy(bytes(), size_);
  }

  shared_items(const shared_items& other) noexcept : count_(other.count_), size_(other.size_) {
    if (count_) count_->holders.fetch_add(1, std::memory_order_relaxed);
  }
  shared_items(shared_items&& other) noexcept
      : count_(std::exchange(other.count_, nullptr)), size_(std::exchange(other.size_, 0)) {}

  shared_items& operator=(shared_items other) noexcept {
    std::swap(count_, other.count_);
    std::swap(size_, other.size_);
    return *this;
  }

  ~shared_items() {
    if (count_) release(count_);
  }

  std::string_view view() const noexcept { return {count_ ? bytes() : nullptr, size_}; }

  // Caches the conditions that these items meet. It is null if there are no items.
  std::atomic<condition_mask>* met() const noexcept { return count_ ? &count_->met : nullptr; }

 private:
  struct counter {
    std::atomic<std::size_t> holders{1};
    std::atomic<condition_mask> met{0};
  };

  SOTTO_DETAIL_OUTLINE static void release(counter* count) noexcept {
    if (count->holders.fetch_sub(1, std::memory_order_acq_rel) == 1) ::operator delete(count);
  }

  char* bytes() const noexcept { return reinterpret_cast<char*>(count_ + 1); }

  counter* count_ = nullptr;  // the bytes follow it
  std::size_t size_ = 0;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
