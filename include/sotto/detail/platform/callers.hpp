// Walks the calling thread's stack. A thread that runs fibers can enter sotto twice without the
// second call being nested in the first, and only the stack tells the two cases apart.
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

// Returns whether `frame`, a __builtin_frame_address, belongs to a caller of this function. It does
// not if it is on the stack of another fiber.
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

// Like is_called_from(), but answers true when it cannot tell. That is so in code without unwind
// tables, where the walk does not even reach `known_caller`.
inline bool may_be_called_from(const void* frame, const void* known_caller) noexcept {
  return is_called_from(frame) || !is_called_from(known_caller);
}

// Returns the address of the outermost frame, which identifies the stack of a thread or a fiber.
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

// Whether the unwinder finds the frame of a signal among the callers of this function.
SOTTO_DETAIL_COLD bool is_in_signal_handler() noexcept {
  int was_interrupted = 0;
#if !defined(_WIN32) && !defined(__ARM_EABI_UNWINDER__)
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* argument) {
        int* const flag = static_cast<int*>(argument);
        _Unwind_GetIPInfo(context, flag);
        return *flag == 0 ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &was_interrupted);
#endif
  return was_interrupted != 0;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
