// A growable array of plain values.
//
// Every header-only source file compiles the back end, where each kind of std::vector would cost
// some fifty functions. All of these share buffer's one.
#pragma once

#include <cstddef>
#include <new>
#include <type_traits>

#include "buffer.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

template <class T>
class array {
 public:
  T* begin() const noexcept { return reinterpret_cast<T*>(bytes_.data()); }
  T* end() const noexcept { return reinterpret_cast<T*>(bytes_.end()); }
  std::size_t size() const noexcept { return bytes_.size() / element_size; }
  bool empty() const noexcept { return bytes_.empty(); }
  T& operator[](std::size_t index) const noexcept { return begin()[index]; }
  T& back() const noexcept { return end()[-1]; }

  // Makes room for `count` more.
  void reserve(std::size_t count) { bytes_.reserve(count * element_size); }

  T& push_back(T value) {
    static_assert(std::is_trivially_copyable_v<T>);
    char* const place = bytes_.reserve(element_size);
    bytes_.commit(place + element_size);
    return *new (place) T(value);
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
