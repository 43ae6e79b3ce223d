// What TVM's statements know of its one state in a process.
#pragma once

#include <string_view>

#include "../linkage.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

class tvm_context;
class tvm_state;

SOTTO_DETAIL_DIALECT_END tvm_state& find_tvm() noexcept;

class tvm_state {
 public:
  static constexpr std::string_view channel = "tvm";
  SOTTO_DETAIL_LOCAL static tvm_state& find() noexcept { return find_tvm(); }

  bool dlog_is_on() const noexcept { return dlog_is_on_; }

  // The calling thread's. Virtual, so that every module reaches the same variable.
  virtual tvm_context*& innermost_context() const noexcept = 0;

 protected:
  ~tvm_state() = default;

  bool dlog_is_on_ = false;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
