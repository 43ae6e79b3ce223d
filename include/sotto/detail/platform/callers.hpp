// Walking the stack to tell a nested call from one on another fiber of the same thread.
#pragma once

#ifndef _WIN32
#include <unwind.h>
#endif

#include <cstdint>

#include "../base/compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

#ifdef _WIN32
// MinGW's <unwind.h> would bring in <windows.h>.
struct _Unwind_Context;
enum _Unwind_Reason_Code { _URC_NO_REASON = 0, _URC_END_OF_STACK = 5 };
_Unwind_Reason_Code _Unwind_Backtrace(_Unwind_Reason_Code (*)(_Unwind_Context*, void*),
                                      void*) asm("_Unwind_Backtrace");
std::uintptr_t _Unwind_GetCFA(_Unwind_Context*) asm("_Unwind_GetCFA");
#endif

// Whether `frame`, a __builtin_frame_address, is among the callers of this function, and not on
// the stack of another fiber.
SOTTO_DETAIL_COLD bool is_called_from(const void* frame) noexcept {
  struct walk {
    std::uintptr_t wanted;
    bool was_below = false;
    bool found = false;
  } state{reinterpret_cast<std::uintptr_t>(frame)};
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* argument) {
        auto& [wanted, was_below, found] = *static_cast<walk*>(argument);
        const bool is_below = _Unwind_GetCFA(context) <= wanted;
        found = was_below && !is_below;
        was_below = is_below;
        return is_below ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &state);
  return state.found;
}

// The same, but also true in code without unwind tables, where the stack cannot be walked even as
// far as `known_caller`.
inline bool may_be_called_from(const void* frame, const void* known_caller) noexcept {
  return is_called_from(frame) || !is_called_from(known_caller);
}

// A number that is the same from every frame of one thread's or fiber's stack.
SOTTO_DETAIL_COLD std::uintptr_t stack_identity() noexcept {
  std::uintptr_t outermost = 0;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* argument) {
        auto& highest = *static_cast<std::uintptr_t*>(argument);
        const std::uintptr_t frame = _Unwind_GetCFA(context);
        if (frame <= highest) return _URC_END_OF_STACK;
        highest = frame;
        return _URC_NO_REASON;
      },
      &outermost);
  return outermost;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
