// A channel that is named at run time, with fields: something to hand to a component.
//
//   sotto::logger db{name};
//   const auto conn = db.with("conn", id);
//   SOTTO_LOG(TO(conn, WARNING), "slow: {} ms", ms);
//
// TO(logger, level) goes wherever a level does, and takes any level but IN. The logger and the
// level are evaluated once, even while the statement is off. A spec selects it as `@name`.
#pragma once

#include <cstdint>

#include "detail/record/shared_items.hpp"
#include "detail/statement/logger_macros.hpp"
#include "log.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI {

// A value: it refers to none of the program's data, is cheap to copy, and may be used on any number
// of threads at once.
class logger {
 public:
  // Has no channel and no fields.
  logger() = default;

  // Takes a lock, so for each request prefer with(). A name that no spec could select gives one
  // warning: '_' replaces its bad characters, and it is cut at 256 bytes. A process keeps 4,096
  // different names. Loggers with any other use the channel "overflow", and have their name as the
  // field "logger".
  SOTTO_DETAIL_OUTLINE explicit logger(detail::text_or_null name) {
    const detail::named_channel found = detail::the_port().name_channel(name.view);
    detail::warn_of_name(found, name.view);
    channel_ = found.number;
    if (channel_ == detail::named_channel::overflow && name.view != "overflow")
      *this = with("logger", name.view);
  }

  // A logger with one more field, whose value is taken now. A logger's fields come after those of
  // scopes and before the record's own.
  template <class T>
  [[nodiscard]] logger with(detail::text_or_null key, const T& value) const {
    const detail::draft_holder scratch{detail::take_blank_draft()};
    scratch.record->add(detail::item_role::key, detail::encoded_items{fields_.view()});
    detail::add_field(*scratch.record, key.view, value);
    logger extended;
    extended.channel_ = channel_;
    extended.fields_ = detail::shared_items(scratch.record->items());
    return extended;
  }

 private:
  template <class, class>
  friend struct detail::logger_ticket;

  std::uint32_t channel_ = 0;
  detail::shared_items fields_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI
