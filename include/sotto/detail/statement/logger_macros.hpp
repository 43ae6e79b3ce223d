// TO(logger, level): the source of statements whose channel and first fields come from a logger.
// level_macros.hpp explains what a source is.
#pragma once

#include <cstdint>
#include <type_traits>

#include "channels.hpp"
#include "level_macros.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI {

class logger;

namespace detail {

struct logger_view {
  std::uint32_t channel;
  const shared_items* fields;
};

template <class Storage>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE logger_slot slot_for(logger_view chosen) {
  return {Storage::slot(chosen.channel), chosen.fields, &Storage::table[chosen.channel]};
}

// Adds the statement's logger to any other ticket. It keeps only a pointer, which is safe since a
// temporary logger lasts as long as the statement does.
template <class Ticket, class Logger = logger>
struct logger_ticket : Ticket {
  const Logger* source;

  // Keeps the logger, and returns what the gate needs of it.
  SOTTO_DETAIL_INLINE logger_view keep(const Logger& chosen) noexcept {
    source = &chosen;
    return {chosen.channel_, &chosen.fields_};
  }

  template <class Other>
  logger_view keep(const Other&) requires(!std::is_convertible_v<const Other&, const Logger&>) {
    static_assert(sizeof(Other) == 0,
                  R"(TO takes a sotto::logger: write TO(*pointer, level) or IN("name", level))");
    return {};
  }

  SOTTO_DETAIL_INLINE encoded_items fields() const noexcept { return {source->fields_.view()}; }
  SOTTO_DETAIL_INLINE std::uint32_t channel_number() const noexcept { return source->channel_; }
};

}  // namespace detail
}  // namespace sotto::inline SOTTO_DETAIL_ABI

#define SOTTO_DETAIL_LEVEL_TO(chosen, level) SOTTO_DETAIL_TO((chosen), SOTTO_DETAIL_LEVEL_##level)
#define SOTTO_DETAIL_TO(chosen, level) SOTTO_DETAIL_TO_(chosen, SOTTO_DETAIL_PARTS(level))
#define SOTTO_DETAIL_TO_(chosen, parts) SOTTO_DETAIL_TO_PARTS(chosen, parts)
#define SOTTO_DETAIL_TO_PARTS(chosen, source, channel, logger, kind, value) \
  (SOTTO_DETAIL_LOGGER, channel, chosen, kind, value)

#define SOTTO_DETAIL_LOGGER_KEY(channel) \
  ::sotto::detail::channel_key<SOTTO_DETAIL_FLOOR, __FILE__, channel>
#define SOTTO_DETAIL_LOGGER_TICKET(type) ::sotto::detail::logger_ticket<type>
#define SOTTO_DETAIL_LOGGER_SLOT(ticket, channel, logger) \
  ::sotto::detail::slot_for<SOTTO_DETAIL_LOGGER_KEY(channel)::storage>((ticket).keep(logger))
#define SOTTO_DETAIL_LOGGER_PASS(ticket, logger) (static_cast<void>((ticket).keep(logger)), true)
#define SOTTO_DETAIL_LOGGER_PLACE(ticket, channel)                                      \
  SOTTO_DETAIL_LOGGER_KEY(channel)::storage::slot((ticket).channel_number()), __LINE__, \
      __builtin_FUNCTION(), (ticket).fields()
#define SOTTO_DETAIL_LOGGER_OPENER(ticket)                        \
  (::sotto::detail::plain_opener<::sotto::detail::encoded_items>{ \
      {{(ticket).call}, (ticket).fields()}})
