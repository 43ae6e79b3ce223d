// Declares the functions that turn values into text for a statement. The back end defines them,
// since their code is slow to compile.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "../record/draft.hpp"
#include "linkage.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

struct producer;

// Returns the first of `items` as fmt prints it for `{}`, with its secrets hidden.
SOTTO_DETAIL_BACK_END std::string text_of_item(std::string_view items);

// The producer is the calling thread's. The second function looks at the first of `items`.
SOTTO_DETAIL_BACK_END bool has_keys_to_redact(const producer&) noexcept;
SOTTO_DETAIL_BACK_END bool is_secret_item(const producer&, std::string_view items);

// Hides the secrets among `arguments`, and then does what render/redacted_format.hpp describes.
SOTTO_DETAIL_BACK_END std::optional<std::string> rewrite_format(std::string_view format,
                                                                std::string_view arguments);

// These extend the draft's text.

// Converts UTF-16 or UTF-32 to UTF-8, by the `width` of a unit. A bad unit gives U+FFFD. Units of
// one byte are copied.
SOTTO_DETAIL_BACK_END void extend_with_wide(draft&, const void* units, std::size_t count,
                                            std::size_t width) noexcept;

// Writes the unit of a duration, as <fmt/chrono.h> does in the version of fmt in use.
SOTTO_DETAIL_BACK_END void extend_with_unit(draft&, std::int64_t seconds, std::int64_t divisor);

// Writes a time since the epoch in UTC, with as many decimals as a tick needs.
SOTTO_DETAIL_BACK_END void extend_with_time(draft&, std::int64_t ticks, std::int64_t per_second);

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
