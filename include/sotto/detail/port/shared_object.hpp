// Gives a feature that has its own header, such as loggers, one object for the whole process. The
// back end keeps the object by name, and need not know its type.
#pragma once

#include <string_view>

#include "controls.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Calls `use(T&)` under a lock, with the object of this name. The first caller makes it, and it is
// never destroyed.
template <class T, class Use>
void with_shared_object(controls& host, std::string_view name, Use use) {
  host.with_shared(
      name,
      [](void*& shared, void* argument) {
        if (!shared) shared = new T;
        (*static_cast<Use*>(argument))(*static_cast<T*>(shared));
      },
      &use);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
