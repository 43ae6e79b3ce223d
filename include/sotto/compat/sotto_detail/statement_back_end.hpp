// Defines the functions that statement.hpp declares. They are apart so that a source file which
// links the compiled library need not compile the code of drafts.
#pragma once

#include <cstdint>
#include <ostream>
#include <string_view>
#include <utility>

#include "statement.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// With its final type known, its std::ios is found without a look at the vtable.
SOTTO_DETAIL_INLINE final_draft_stream& as_final(std::ostream& stream) noexcept {
  return static_cast<final_draft_stream&>(stream);
}

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE draft_stream& take_stream(draft* record) noexcept {
  if (SOTTO_DETAIL_UNLIKELY(!record->stream)) the_port().make_stream(*record);
  final_draft_stream& stream = as_final(*record->stream);
  stream.tidy();
  return stream;
}

SOTTO_DETAIL_DIALECT_END_BODY draft_stream& take_idle_stream() noexcept {
  return take_stream(&this_producer().take_draft(nullptr, self_described, 0));
}

SOTTO_DETAIL_DIALECT_END_BODY draft_stream& open_admitted(const call_site* call) {
  return SOTTO_DETAIL_LIKELY(call) ? take_stream(open_draft(*call, {})) : take_idle_stream();
}

SOTTO_DETAIL_DIALECT_END_BODY draft_stream& open_at(const site& origin) {
  const route destination = the_port().route_of(origin);
  return destination != 0 ? take_stream(open_draft(origin, destination)) : take_idle_stream();
}

SOTTO_DETAIL_DIALECT_END_BODY void add_errno(draft& record) noexcept {
  const int error = std::exchange(record.error, draft::no_error);
  if (record.destination != 0)
    record.add(item_role::operand, std::string_view(errno_suffix(error)));
}

SOTTO_DETAIL_DIALECT_END_BODY void post_stream(draft_stream& stream) {
  draft* const record = finished_draft(stream);
  record->destination != 0 ? post_draft(record) : return_draft(record);
}

namespace streams {

template <class Plain>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_COLD draft_stream& insert_slowly(draft_stream& stream,
                                                                 Plain operand) {
  if (stream.is_plain()) {
    stream.record().add(item_role::operand, hold(operand));
  } else {
    static_cast<std::ostream&>(stream) << operand;
  }
  return stream;
}

template <class Plain>
SOTTO_DETAIL_INLINE draft_stream& insert_plain(draft_stream& stream, Plain operand) {
  draft& record = stream.record();
  if (SOTTO_DETAIL_UNLIKELY(record.destination == 0)) return stream;
  if (SOTTO_DETAIL_LIKELY(as_final(stream).is_plain() &&
                          record.try_add(item_role::operand, hold(operand)))) {
    return stream;
  }
  return insert_slowly(stream, operand);
}

#define SOTTO_DETAIL_INSERT(type)                                                          \
  SOTTO_DETAIL_DIALECT_END_BODY draft_stream& insert(draft_stream& stream, type operand) { \
    return insert_plain(stream, encodable(operand));                                       \
  }
SOTTO_DETAIL_EACH_OPERAND(SOTTO_DETAIL_INSERT)
#undef SOTTO_DETAIL_INSERT

}  // namespace streams
}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
