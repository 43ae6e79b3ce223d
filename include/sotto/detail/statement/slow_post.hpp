// Defines the functions of post.hpp's slow path, which are compiled with the back end. They are the
// only part of it that is built on the code of statements.
#pragma once

#include <cstdint>
#include <string_view>

#include "post.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail::slow_post {

SOTTO_DETAIL_BACK_END_BODY draft* start(const call_site& call, std::string_view format) {
  return open_draft(call, format);
}

SOTTO_DETAIL_BACK_END_BODY void add(draft& record, bool value) noexcept {
  record.add(item_role::argument, value);
}
SOTTO_DETAIL_BACK_END_BODY void add(draft& record, char value) noexcept {
  record.add(item_role::argument, value);
}
SOTTO_DETAIL_BACK_END_BODY void add(draft& record, std::int64_t value) noexcept {
  record.add(item_role::argument, value);
}
SOTTO_DETAIL_BACK_END_BODY void add(draft& record, std::uint64_t value) noexcept {
  record.add(item_role::argument, value);
}
SOTTO_DETAIL_BACK_END_BODY void add(draft& record, float value) noexcept {
  record.add(item_role::argument, value);
}
SOTTO_DETAIL_BACK_END_BODY void add(draft& record, double value) noexcept {
  record.add(item_role::argument, value);
}
SOTTO_DETAIL_BACK_END_BODY void add(draft& record, address value) noexcept {
  record.add(item_role::argument, value);
}
SOTTO_DETAIL_BACK_END_BODY void add(draft& record, std::string_view value) noexcept {
  record.add(item_role::argument, value);
}
SOTTO_DETAIL_BACK_END_BODY void add(draft& record, encoded_items value) noexcept {
  record.add(item_role::argument, value);
}

SOTTO_DETAIL_BACK_END_BODY void finish(draft* record) { post_draft(record); }

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail::slow_post
