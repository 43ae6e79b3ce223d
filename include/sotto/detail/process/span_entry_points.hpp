// Defines the functions of port/span_pool.hpp, which are the slow paths of spans.
#pragma once

#include <memory>
#include <string_view>
#include <utility>

#include "../base/scope_exit.hpp"
#include "../port/link.hpp"
#include "../port/shared_object.hpp"
#include "../port/span_pool.hpp"
#include "entry_points.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// The state must not be that of a span which another thread could be ending.
inline void return_slot(span_state& span) noexcept {
  span.recording->spans().give_back(span.slot, !span.must_return_slot);
  span.slot = nullptr;
  span.must_return_slot = false;
  span.recording.reset();
}

inline void return_kept_slot(span_pool& pool, span_state& span) noexcept {
  if (!span.recording) return;
  --pool.kept_slots;
  return_slot(span);
}

SOTTO_DETAIL_BACK_END_BODY span_pool* renew_span_pool(producer& source,
                                                      std::uint32_t epoch) noexcept {
  if (source.is_stand_in) return nullptr;
  auto& self = static_cast<thread_state&>(source);
  if (self.owner.is_reentered()) return nullptr;
  const host_guard guard;
  const busy_mark busy(self);
  // A pool from before a fork may be half changed, and its slots are in the parent's file.
  if (!self.spans || self.spans->process != self.label.process) {
    auto made = std::make_unique<span_pool>();
    made->process = self.label.process;
    made->inherited = self.spans;
    self.spans = made.release();
  }
  span_pool& pool = *self.spans;
  if (std::exchange(pool.thread, self.label.id) != self.label.id) pool.first_id = pool.next_id;
  if (pool.recording != self.recording.handle().get()) {
    pool.recording = nullptr;
    for (span_chain* chain : {&pool.own, &pool.for_tasks}) {
      for (span_state* each = chain->base.above; each; each = each->above) {
        if (each->id.load(std::memory_order_acquire) == 0) return_kept_slot(pool, *each);
      }
    }
  }
  pool.epoch = epoch;
  return &pool;
}

// Moves the states of ended spans above the top. If they are few it adds new ones, so that the time
// for each span stays constant.
SOTTO_DETAIL_COLD void add_spare_spans(span_chain& chain, std::uint32_t process) {
  const auto add_spare = [top = chain.top](span_state& spare) {
    spare.below = top;
    spare.above = std::exchange(top->above, &spare);
    if (spare.above) spare.above->below = &spare;
  };
  std::size_t open = 0;
  std::size_t spare = 0;
  // The top stays where it is, even if its span has just ended.
  for (span_state* next = chain.top->below; next && next != &chain.base;) {
    span_state& each = *std::exchange(next, next->below);
    if (each.id.load(std::memory_order_acquire) != 0) {
      ++open;
      continue;
    }
    each.below->above = each.above;
    each.above->below = each.below;
    add_spare(each);
    ++spare;
  }
  for (; spare <= open / 4; ++spare) {
    span_state& made = *new span_state;
    made.process = process;
    add_spare(made);
  }
}

// A thread takes its ids in blocks, so that it seldom touches what other threads do.
SOTTO_DETAIL_COLD void take_span_ids(span_pool& pool) {
  struct id_counter {
    std::uint64_t next = 1;
  };
  with_shared_object<id_counter>(the_controls(), "span ids", [&pool](id_counter& ids) {
    pool.next_id = ids.next;
    pool.id_limit = ids.next += 1000;
  });
}

SOTTO_DETAIL_BACK_END_BODY span_state* open_span_slowly(producer& source,
                                                        span_pool& pool) noexcept {
  auto& self = static_cast<thread_state&>(source);
  if (self.owner.is_reentered()) return nullptr;
  held_scope_list task = self.open_scopes.task_in_force();
  span_chain& chain = task ? pool.for_tasks : pool.own;
  const std::uint64_t parent = pool.innermost();
  if (task) chain.drop_ended();
  if (pool.next_id == pool.id_limit || !chain.top->above) {
    const host_guard guard;
    const busy_mark busy(self);
    if (pool.next_id == pool.id_limit) take_span_ids(pool);
    if (!chain.top->above) add_spare_spans(chain, pool.process);
  }
  span_state& span = pool.push(chain, parent);
  if (!task) return &span;

  const scope_list::lock lock(*task, pool.process);
  span_state* const outer = span.outer_in_task = task->innermost_span;
  if (outer && outer->process == pool.process) span.parent = outer->id.load();
  std::atomic_signal_fence(std::memory_order_release);  // a forked child may find the list as it is
  task->innermost_span = &span;
  span.task = task.release();
  return &span;
}

SOTTO_DETAIL_BACK_END_BODY void release_span(span_state& span) noexcept {
  if (span.must_return_slot) {
    const host_guard guard;
    return_slot(span);
  }
  if (const held_scope_list task{std::exchange(span.task, nullptr)}) {
    const scope_list::lock lock(*task, span.process);
    span_state** link = &task->innermost_span;
    while (*link != &span) link = &(*link)->outer_in_task;
    *link = span.outer_in_task;
  }
}

// Leaves out contexts and fields from the start of the items, which is where those of the process
// and of the outermost scopes are, until the rest has at most `limit` bytes.
inline std::string_view without_outer_scopes(std::string_view items, std::size_t limit) noexcept {
  item_reader reader(items);
  for (item skipped{}; reader.rest().size() > limit && starts_with_scopes(reader.rest());) {
    if (!reader.read(skipped)) break;
    if (reader.next_is(item_role::value)) reader.read(skipped);
  }
  return reader.rest();
}

// Puts the span's beginning in a slot of the thread's recording.
SOTTO_DETAIL_OUTLINE void keep_beginning(thread_state& self, span_state& span,
                                         std::string_view content, std::string_view fields) {
  constexpr int slots_kept_by_a_thread = 64;
  const recording_handle& recording = self.recording.handle();
  if (!recording || self.owner.is_reentered()) return;
  const busy_mark busy(self);
  span_pool& pool = *self.spans;
  if (span.recording != recording) {
    const host_guard guard;
    return_kept_slot(pool, span);
    bool may_keep = pool.kept_slots < slots_kept_by_a_thread;
    span.slot = recording->spans().take(may_keep);
    span.recording = recording;
    span.must_return_slot = !may_keep;
    pool.kept_slots += may_keep ? 1 : 0;
  }
  pool.recording = recording.get();
  if (!span.slot) return;

  buffer items = std::move(self.edited);  // borrowed, so that this does not allocate
  self.editor.edit(items, content);
  const site_id site = span.content->site;
  const std::size_t room = sizeof(kept_beginning::room) - fields.size();
  std::size_t start = items.size() - without_outer_scopes(items.view(), room).size();
  const bool is_text = items.size() - start > room || site > self.last_recorded_site;
  if (is_text) {
    item_reader reader(items.view());
    prepared_site own;
    const prepared_site& origin = *recording->find_site(site, reader, own);
    buffer text;
    append_message(text, origin.plan(), reader.rest());
    append_text_fields(text, 0, reader.rest());
    const std::size_t whole = text.size();
    text.truncate(cut_to(text.view(), room - text_item_overhead - cut_text.size()).size());
    if (text.size() != whole) text.append(cut_text);
    start = items.size();
    append_item(items, item_role::operand, text.view());
  }
  items.append(fields);
  const std::string_view kept = items.view(start);
  copy_bytes(span.slot->start_filling(), kept);
  span.slot->finish_filling(span.id.load(), pool.thread, site, self.now(), kept.size(), is_text);
  items.clear();
  self.edited.swap(items);
}

// The recording gets the beginning first, so that it has it even if an output then blocks.
SOTTO_DETAIL_BACK_END_BODY void submit_span_beginning(producer& self, span_state& span,
                                                      std::string_view fields) {
  draft& record = *span.content;
  const std::size_t size = record.items().size();
  record.add(item_role::key, encoded_items{fields});
  const scope_exit restore([&record, size] { record.truncate(size); });
  if ((record.destination & to_recorder) != 0) {
    the_port().submit(self, to_recorder, record.site, record.items());
    const std::string_view content = record.items().substr(0, size);
    contain([&] { keep_beginning(static_cast<thread_state&>(self), span, content, fields); },
            [](const char*) {});
  }
  if (is_delivered(record.destination))
    the_port().submit(self, record.destination & ~to_recorder, record.site, record.items());
}

SOTTO_DETAIL_BACK_END_BODY void submit_span_end(producer& self, span_state& span,
                                                std::string_view fields) {
  draft& record = *span.content;
  record.add(item_role::key, encoded_items{fields});
  the_port().submit(self, record.destination, record.site, record.items());
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
