// The back end. <sotto/log.hpp> includes it, unless SOTTO_SEPARATE_RUNTIME is defined: then include
// it in exactly one source file of the program, and the others compile without it.
#pragma once

#include "runtime/process_dialects.hpp"
#include "runtime/process_failure.hpp"
#include "runtime/process_life.hpp"
#include "runtime/process_records.hpp"
#include "runtime/process_settings.hpp"

namespace sotto::inline v1::detail {

// Inline, as declared, unless the runtime is separate.
runtime& find_runtime() noexcept {  // NOLINT(misc-definitions-in-headers)
  const host_guard guard;
  auto& found = *static_cast<runtime*>(find_or_create_shared(process_runtime::create));
  found.start();
  return found;
}

}  // namespace sotto::inline v1::detail
