// Declares the little that TVM's statements need of its back end, so that they compile without it.
#pragma once

#include <string_view>

#include "../linkage.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

class tvm_context;
class tvm_state;

SOTTO_DETAIL_DIALECT_END tvm_state& find_tvm() noexcept;

// A process has one. It does not change after it has been made, and so needs no lock.
class tvm_state {
 public:
  static constexpr std::string_view channel = "tvm";
  SOTTO_DETAIL_LOCAL static tvm_state& find() noexcept { return find_tvm(); }

  bool dlog_is_on() const noexcept { return dlog_is_on_; }

  // Gives the calling thread's variable. It is virtual, so that every module reaches the same one.
  virtual tvm_context*& innermost_context() const noexcept = 0;

 protected:
  ~tvm_state() = default;

  bool dlog_is_on_ = false;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
