// Running some code when a scope ends, however it ends.
#pragma once

#include "compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// It also runs when the user's code throws through the scope or ends the thread.
template <class Action>
class scope_exit {
 public:
  explicit scope_exit(Action action) noexcept : action_(action) {}
  scope_exit(const scope_exit&) = delete;
  scope_exit& operator=(const scope_exit&) = delete;
  ~scope_exit() { action_(); }

 private:
  Action action_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
