// Provides a growable array of trivially copyable values, for the back end.
//
// It stands in for std::vector to save compile time. Every header-only source file compiles the
// back end, where each kind of std::vector would add some fifty functions. Every array shares the
// one function that grows a buffer.
#pragma once

#include <cstddef>
#include <new>
#include <type_traits>

#include "buffer.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Its members behave as those of std::vector do, and growing it moves its elements. It has no lock.
template <class T>
class array {
 public:
  T* begin() const noexcept { return reinterpret_cast<T*>(bytes_.data()); }
  T* end() const noexcept { return reinterpret_cast<T*>(bytes_.end()); }
  std::size_t size() const noexcept { return bytes_.size() / element_size; }
  bool empty() const noexcept { return bytes_.empty(); }
  T& operator[](std::size_t index) const noexcept { return begin()[index]; }
  T& back() const noexcept { return end()[-1]; }

  // Makes room for `count` more elements. Unlike std::vector's, the count is not the total.
  void reserve(std::size_t count) { bytes_.reserve(count * element_size); }

  T& push_back(T value) {
    static_assert(std::is_trivially_copyable_v<T>);
    return *new (bytes_.extend(element_size)) T(value);
  }

  void truncate(std::size_t count) noexcept { bytes_.truncate(count * element_size); }
  void pop_back() noexcept { truncate(size() - 1); }
  void erase(std::size_t first, std::size_t count = 1) noexcept {
    bytes_.erase(first * element_size, count * element_size);
  }

 private:
  static constexpr std::size_t element_size = sizeof(T);  // NOLINT(bugprone-sizeof-expression)

  buffer bytes_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
