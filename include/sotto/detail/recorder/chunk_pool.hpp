// Hands out a recording's pages in chunks, and takes back the oldest.
//
// A hand goes round the pages, and a new chunk replaces what lies at the hand. It passes over
// pinned chunks: the one that each thread is writing, and while there is room the one before. So a
// busy thread can use all the pages that the others have not pinned.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>
#include <utility>

#include "../base/array.hpp"
#include "../record/ring.hpp"
#include "../render/resolved_record.hpp"
#include "recording.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A stream is the chain of chunks that one thread writes. Threads that are refused a stream of
// their own share one. This holds its thread, and the pages at which its last two chunks start.
struct chunk_stream {
  thread_label thread;
  std::uint32_t current = no_page;
  std::uint32_t previous = no_page;  // if it is still pinned
};

// Owns the pages of one recording, and its directory, which has a chunk_entry for each page. The
// recorder's lock guards open() and close(). The const functions need no lock, so the process can
// read its own recording while threads record.
class chunk_pool {
 public:
  // `area` must be all zeros. It is divided into the directory and the pages.
  SOTTO_DETAIL_COLD chunk_pool(recording_header& header, char* area, std::size_t size)
      : last_serial_(header.last_serial), directory_(reinterpret_cast<chunk_entry*>(area)) {
    while (size / page_size_ > page_limit) page_size_ *= 2;
    page_count_ = static_cast<std::uint32_t>(size / (page_size_ + sizeof(chunk_entry)));
    pages_ = area + page_count_ * sizeof(chunk_entry);
    header.page_size = page_size_;
    header.page_count = page_count_;
    for (std::uint32_t page = 0; page < page_count_; ++page) pinned_.push_back(0);
    doomed_.reserve(page_count_);
  }

  std::size_t page_size() const noexcept { return page_size_; }
  std::uint32_t page_count() const noexcept { return page_count_; }
  char* end() const noexcept { return pages_ + page_count_ * page_size_; }
  const chunk_entry& entry(std::uint32_t page) const noexcept { return directory_[page]; }

  // The bytes from the start of a page to the end of the last page.
  std::string_view bytes_from(std::uint32_t page) const noexcept {
    return {pages_ + page * page_size_, (page_count_ - page) * page_size_};
  }

  // The first page from `page` on that starts the newest chunk of a stream, or no_page.
  std::uint32_t next_newest(std::uint32_t page) const noexcept {
    for (; page < page_count_; page = (page | 63) + 1) {
      const std::uint64_t bits = newest_[page / 64].load(std::memory_order_acquire) >> page % 64;
      if (bits != 0) return page + static_cast<std::uint32_t>(__builtin_ctzll(bits));
    }
    return no_page;
  }

  // Moves a stream and its writer to a new chunk of at least `size` bytes, or returns false. A
  // request for one page always succeeds, unless it is the stream's first and `may_refuse` is set.
  // Only the shared stream may leave that unset, since refusals are what keep some pages unpinned.
  SOTTO_DETAIL_OUTLINE bool open(chunk_stream& stream, ring_writer& writer, std::size_t size,
                                 bool may_refuse) noexcept {
    const bool is_first = stream.current == no_page;
    const std::uint32_t needed = pages_for(size);
    if ((needed > 1 || (is_first && may_refuse)) && pinned_pages_ + needed > page_count_ / 4 * 3)
      return false;
    unpin(stream.previous);

    // Chunks grow, so that a busy thread seldom comes here, but only into a share of a quarter of
    // the pages: a thread that falls quiet keeps what it has.
    const std::uint32_t quarter = page_count_ / 4;
    const std::uint32_t share = quarter > pinned_pages_ ? (quarter - pinned_pages_) / 8 : 0;
    const std::uint32_t grown = is_first ? 1 : 4 * pinned_[stream.current];
    const std::uint32_t wanted =
        (std::max)(needed, (std::min)((std::min)(grown, share), pages_for(64 << 10)));
    // A search that went far would replace new chunks in place of old ones.
    page_run run = find_run((std::max)(needed, (std::min)(wanted, 4U)), wanted, quarter);
    if (run.count == 0) run = find_run(needed, wanted, needed == 1 ? page_count_ : quarter);
    if (run.count == 0) return false;

    hand_ = run.first + run.count;
    for (std::uint32_t page = run.first; page < hand_; ++page) evict(page);
    // Nothing is overwritten before its serial is cleared. Pairs with chunk_entry::still_is.
    order_stores();
    chunk_entry& opened = directory_[run.first];
    const std::uint64_t serial = last_serial_.load(std::memory_order_relaxed) + 1;
    chunk_facts facts{serial, 0, stream.current, stream.thread.id, {}};
    stream.thread.name().copy(facts.thread_name, sizeof facts.thread_name);
    if (!is_first) {
      facts.stream = directory_[stream.current].facts.stream;
      facts.start = directory_[stream.current].facts.start + writer.position();
    }
    opened.facts = facts;
    opened.size.store(0, std::memory_order_relaxed);
    opened.serial.store(serial, std::memory_order_release);
    last_serial_.store(serial, std::memory_order_release);

    mark_newest(run.first, true);
    if (!is_first) mark_newest(stream.current, false);
    pinned_[run.first] = run.count;
    pinned_pages_ += run.count;
    stream.previous = std::exchange(stream.current, run.first);
    if (pinned_pages_ > page_count_ / 2) unpin(stream.previous);

    const ring_storage storage{pages_ + run.first * page_size_, run.count * page_size_};
    writer = ring_writer(opened.size);
    writer.open(storage, 0, storage.capacity);
    return true;
  }

  // Stores the stream's thread name in its newest chunk, from which readers take it. That chunk is
  // pinned, so the stream's own thread needs no lock for this.
  void rename(const chunk_stream& stream) noexcept {
    if (stream.current == no_page) return;
    std::memcpy(directory_[stream.current].facts.thread_name, stream.thread.name_text,
                sizeof stream.thread.name_text);
  }

  // Unpins a stream's chunks. Its records stay until the hand reaches them.
  void close(chunk_stream& stream) noexcept {
    unpin(stream.previous);
    unpin(stream.current);
  }

 private:
  static constexpr std::size_t page_limit = 65536;

  struct page_run {
    std::uint32_t first;
    std::uint32_t count;
  };

  std::uint32_t pages_for(std::size_t size) const noexcept {
    return static_cast<std::uint32_t>((size + page_size_ - 1) / page_size_);
  }

  void unpin(std::uint32_t& page) noexcept {
    if (page != no_page) pinned_pages_ -= std::exchange(pinned_[page], 0);
    page = no_page;
  }

  void mark_newest(std::uint32_t page, bool is_newest) noexcept {
    const std::uint64_t bit = std::uint64_t{1} << page % 64;
    const std::uint64_t bits = newest_[page / 64].load(std::memory_order_relaxed);
    newest_[page / 64].store(is_newest ? bits | bit : bits & ~bit, std::memory_order_release);
  }

  // The first unpinned run of at least `needed` pages that starts within `reach` of the hand.
  page_run find_run(std::uint32_t needed, std::uint32_t wanted,
                    std::uint32_t reach) const noexcept {
    for (std::uint32_t passed = 0; passed <= reach;) {
      const std::uint32_t first = (hand_ + passed) % page_count_;
      std::uint32_t end = first;
      while (end < page_count_ && end - first < wanted && pinned_[end] == 0) ++end;
      if (end - first >= needed) return {first, end - first};
      passed += end - first + (end < page_count_ ? pinned_[end] : 0);
    }
    return {0, 0};
  }

  // Drops the chunk that starts at `page`, if any. The older chunks of its stream are dropped
  // first, so that a stream never has a gap.
  void evict(std::uint32_t page) noexcept {
    for (std::uint64_t later = UINT64_MAX; page < page_count_;) {
      const std::uint64_t serial = directory_[page].serial.load(std::memory_order_relaxed);
      if (serial == 0 || serial >= later) break;
      doomed_.push_back(page);
      later = serial;
      page = directory_[page].facts.previous;
    }
    for (; !doomed_.empty(); doomed_.pop_back()) {
      directory_[doomed_.back()].serial.store(0, std::memory_order_release);
      mark_newest(doomed_.back(), false);
    }
  }

  // Sizes and pins are kept in this object and never read back from the file, which another process
  // could have changed.
  std::atomic<std::uint64_t>& last_serial_;
  chunk_entry* directory_;
  char* pages_ = nullptr;
  std::size_t page_size_ = 2048;
  std::uint32_t page_count_ = 0;
  std::uint32_t hand_ = 0;
  std::uint32_t pinned_pages_ = 0;
  array<std::uint32_t> pinned_;  // for each page, the length of the pinned chunk that starts there
  array<std::uint32_t> doomed_;  // the pages that evict() is about to drop
  // A bit for each page, which is set if the newest chunk of a stream starts there.
  std::atomic<std::uint64_t> newest_[page_limit / 64]{};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
