// Holds the state of open spans, and declares what spans ask of the back end. Only <sotto/span.hpp>
// and the compiled library include it.
//
// A span's state belongs to the thread on which it began, and is never freed. To end a span is only
// to clear its id, which any thread may do, in any order and with no lock. The owner notices when
// it next begins one.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "../record/span_slot.hpp"
#include "producer.hpp"
#include "scope.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

class recorder;

// While `id` is not 0 this belongs to the span, apart from `below` and `above`. Those, and all of
// it at other times, belong to the thread that owns the chain.
struct span_state {
  std::atomic<std::uint64_t> id{0};
  std::uint64_t parent = 0;
  std::int64_t start = 0;  // by the steady clock
  int exceptions = 0;      // those in flight when it began
  std::uint32_t process = 0;
  draft* content = nullptr;  // what its two records share

  // A state usually keeps its slot from one span to the next, so that a span needs no lock.
  span_slot* slot = nullptr;  // null if there is no recording, or it had no room
  std::shared_ptr<recorder> recording;
  bool must_return_slot = false;

  scope_list* task = nullptr;  // held while the span is open
  span_state* outer_in_task = nullptr;

  span_state* below = nullptr;
  span_state* above = nullptr;
};

// A stack of states, with the spare ones above its top. Spans that have ended may lie anywhere in
// it. Only one thread uses it.
struct span_chain {
  span_chain() noexcept { base.id.store(UINT64_MAX, std::memory_order_relaxed); }

  // Lowers the top to the newest span that is open, or else to `base`, and returns its id.
  SOTTO_DETAIL_INLINE std::uint64_t drop_ended() noexcept {
    std::uint64_t id = 0;
    // Pairs with the release in close_span.
    while ((id = top->id.load(std::memory_order_acquire)) == 0) top = top->below;
    return id;
  }

  span_state base;
  span_state* top = &base;
};

// One thread's spans. Only that thread uses it, and it passes to another along with the producer.
struct span_pool {
  // Opens the spare state above the chain's top. There must be one, and an id left.
  SOTTO_DETAIL_INLINE span_state& push(span_chain& chain, std::uint64_t parent) noexcept {
    span_state& span = *(chain.top = chain.top->above);
    span.id.store(next_id++, std::memory_order_relaxed);
    span.parent = parent;
    return span;
  }

  // Returns the id of the innermost span that this thread has opened outside any task, or 0.
  SOTTO_DETAIL_INLINE std::uint64_t innermost() noexcept {
    const std::uint64_t id = own.drop_ended();
    return id >= first_id && id < next_id ? id : 0;
  }

  std::uint32_t epoch = 0;  // the producer's, when the pool was last brought up to date
  std::uint32_t process = 0;
  std::uint32_t thread = 0;
  std::uint64_t first_id = 0;  // spans with lower ids were begun by a thread that has ended
  std::uint64_t next_id = 0;
  std::uint64_t id_limit = 0;
  const recorder* recording = nullptr;  // the thread's, once a span has taken a slot there
  int kept_slots = 0;
  span_chain own;
  span_chain for_tasks;            // a task's spans are no parents to those of the thread
  span_pool* inherited = nullptr;  // the pool before a fork, kept in sight of leak checkers
};

// Each producer below is the calling thread's, and `epoch` is that of the cached pointer to it.

// Makes the thread's pool, or brings it up to date. Returns null inside sotto's own allocations.
SOTTO_DETAIL_BACK_END span_pool* renew_span_pool(producer&, std::uint32_t epoch) noexcept;
// Opens a state, in the task if the thread is in one. Returns null as renew_span_pool() does.
SOTTO_DETAIL_BACK_END span_state* open_span_slowly(producer&, span_pool&) noexcept;

// These submit the span's content followed by `fields`, which are items. A sink may end the thread.
SOTTO_DETAIL_BACK_END void submit_span_beginning(producer&, span_state&, std::string_view fields);
SOTTO_DETAIL_BACK_END void submit_span_end(producer&, span_state&, std::string_view fields);

// Takes a span that is ending out of its task, and returns a slot that it may not keep.
SOTTO_DETAIL_BACK_END void release_span(span_state&) noexcept;

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
