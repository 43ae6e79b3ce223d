// As little of fmt as statements need. The rest, which is slow to compile, is the back end's.
#pragma once

#include "../record/port.hpp"

// From fmt 11 on, core.h is all of format.h.
#if !defined(FMT_VERSION) && __has_include(<fmt/base.h>)
#include <fmt/base.h>
#elif !defined(FMT_VERSION)
#include <fmt/core.h>
#endif

namespace sotto::inline v1::detail {

// Extends the draft's text, with as much as there is if a formatter throws.
SOTTO_DETAIL_BACK_END void extend_formatted(draft&, fmt::string_view format, fmt::format_args);

}  // namespace sotto::inline v1::detail
