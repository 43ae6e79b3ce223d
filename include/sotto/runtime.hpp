// The back end. <sotto/log.hpp> includes it, unless SOTTO_SEPARATE_RUNTIME is defined: then include
// it in exactly one source file of the program, and the others compile without it.
#pragma once

#include "statement/fmt.hpp"

SOTTO_DETAIL_BEGIN_WITHOUT_GUESSES
#include <fmt/format.h>  // g++ 16 guesses wrongly about fmt 12 writing a double to a pointer

#include "runtime/process_dialects.hpp"
#include "runtime/process_failure.hpp"
#include "runtime/process_life.hpp"
#include "runtime/process_records.hpp"
#include "runtime/process_settings.hpp"
SOTTO_DETAIL_END_WITHOUT_GUESSES

namespace sotto::inline v1::detail {

// NOLINTBEGIN(misc-definitions-in-headers): inline, as declared, unless the runtime is separate
runtime& find_runtime() noexcept {
  const host_guard guard;
  auto& found = *static_cast<runtime*>(find_or_create_shared(process_runtime::create));
  found.start();
  return found;
}

void extend_formatted(draft& record, fmt::string_view format, fmt::format_args arguments) {
  struct pending {
    draft& record;
    fmt::memory_buffer text;
    ~pending() { record.extend_text({text.data(), text.size()}); }
  } result{record, fmt::memory_buffer()};
  fmt::vformat_to(fmt::appender(result.text), format, arguments);
}
// NOLINTEND(misc-definitions-in-headers)

}  // namespace sotto::inline v1::detail
