// What exclusive sinks claim or have claimed, so that history can keep those records from the other
// outputs. The recording holds them like any other, since a mark on each would slow every record.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "../filter/spec.hpp"
#include "../platform/clock.hpp"
#include "../record/route.hpp"
#include "../record/site.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Calls of begin() and end() must not overlap. The const functions need no lock, so that a crash
// report can use them. A claim is remembered after its sink has gone, because its records are still
// in the recording; sinks with the same spec share one.
class claim_list {
 public:
  static constexpr std::int64_t never_hidden = INT64_MIN;

  // `bit` is the sink's in a route. Call this before any statement is routed to the sink.
  SOTTO_DETAIL_COLD void begin(std::string_view spec_text, route bit) {
    claim* found = owned_.get();
    while (found && found->text != spec_text) found = found->next.get();
    if (!found) {
      owned_ = std::make_unique<claim>(spec_text, std::move(owned_));
      first_.store(found = owned_.get());
    }
    found->sinks.fetch_or(bit);
  }

  // Call this once the sink has had its last record. It does nothing for a sink that claims none.
  SOTTO_DETAIL_COLD void end(route bit) noexcept {
    for (claim* each = owned_.get(); each; each = each->next.get()) {
      if ((each->sinks.load() & bit) == 0) continue;
      each->ended.store(wall_time());
      each->sinks.fetch_and(~bit);
    }
  }

  bool empty() const noexcept { return first_.load() == nullptr; }

  // The bits of all the exclusive sinks that there are now.
  route sinks() const noexcept {
    route bits = 0;
    for (const claim* each = first_.load(); each; each = each->next.get()) bits |= each->sinks;
    return bits;
  }

  // The time up to which a statement's records must be kept from `reader`. That is the bit of an
  // exclusive sink, or 0 for anyone else. A FATAL is never hidden, since it goes to the others too.
  SOTTO_DETAIL_COLD std::int64_t hidden_until(const site& origin, route reader) const {
    std::int64_t until = never_hidden;
    if (origin.severity == level::fatal) return until;
    for (const claim* each = first_.load(); each; each = each->next.get()) {
      if (!each->parsed.rules_for(origin.file, origin.channel).selects(origin.line)) continue;
      const route sinks = each->sinks.load();
      if ((sinks & reader) != 0) return never_hidden;
      const std::int64_t end = sinks != 0 ? INT64_MAX : each->ended.load();
      if (end > until) until = end;
    }
    return until;
  }

 private:
  struct claim {
    SOTTO_DETAIL_COLD claim(std::string_view spec_text, std::unique_ptr<claim> rest)
        : text(spec_text), parsed(spec_text), next(std::move(rest)) {}
    SOTTO_DETAIL_COLD ~claim() = default;

    const std::string text;
    const spec parsed;
    const std::unique_ptr<claim> next;
    std::atomic<route> sinks{0};         // those that make the claim now
    std::atomic<std::int64_t> ended{0};  // when one of them was last removed
  };

  std::unique_ptr<claim> owned_;
  std::atomic<const claim*> first_{nullptr};  // the same as owned_, for readers
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
