// Reads a recording, of a dead process or of a live one, in format 1 or 2.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <sotto/detail/record/span_slot.hpp>
#include <sotto/detail/recorder/recording.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "source.hpp"

namespace sotto_tool {

// Safe on any bytes. What cannot be read is skipped, and named in problem(). Its memory follows the
// number of threads and chunks, not the number of records.
class recording_reader {
 public:
  // `bytes` is aligned to 8, and lasts as long as the reader.
  explicit recording_reader(std::string_view bytes, selection chosen = {});

  // Finds the records that are new since the last round. Without `is_live`, the bytes do not
  // change.
  void start_round(bool is_live);

  // The round's records, merged by time. False at their end. The first round also has the
  // beginnings of open spans that are no longer among the threads' records.
  bool next(entry& out);

  // The first thing found wrong so far, or empty.
  const std::string& problem() const noexcept { return problem_; }

  // Whether this round missed records because a live writer overwrote them first.
  bool fell_behind() const noexcept { return fell_behind_; }

 private:
  // Records end to end: a chunk, or a lap of a ring of format 1.
  struct extent {
    std::string_view bytes;
    // In a live file, tells what has been overwritten: a chunk's serial, which must be `mark`, or a
    // ring's tail, where `mark` is the position of the first byte.
    const std::atomic<std::uint64_t>* guard = nullptr;
    std::uint64_t mark = 0;
  };

  // One thread's records, or those of the threads that share.
  struct stream {
    detail::thread_label thread;
    std::vector<extent> extents;  // newest first; the last is being read
    std::size_t offset = 0;

    detail::site_id site = 0;
    std::int64_t time = 0;
    std::int64_t order = INT64_MIN;  // never falls, so a step of the clock keeps a thread's order
    std::string_view items;
    std::string copy;  // holds the items of a live file
  };

  const detail::recording_header& header() const noexcept;
  std::string_view part(std::uint64_t offset, std::uint64_t size) const noexcept;
  void note(const char* problem);
  std::string read_header();
  void read_sites();

  void find_chunks();
  void find_ring(std::uint64_t offset);
  std::size_t overwritten(const extent& each) const noexcept;
  bool copy_streams();

  using kept_spans = std::map<std::uint64_t, detail::kept_beginning>;  // by id
  kept_spans read_span_slots();
  void add_overwritten_beginnings(kept_spans kept);

  bool advance(stream& each);
  bool resolve(const stream& each, entry& out);

  std::string_view bytes_;
  selection chosen_;
  std::uint32_t version_ = 0;  // 0 if the header cannot be used
  std::uint64_t sites_capacity_ = 0;
  std::uint64_t unit_size_ = 0;  // of a page, or of a ring
  std::uint64_t unit_count_ = 0;

  std::deque<known_site> sites_;
  std::uint64_t sites_read_ = 0;
  std::map<std::uint64_t, std::uint64_t> read_up_to_;  // by stream, or by ring

  recording_facts facts_;
  kept_spans open_spans_;
  bool knows_open_spans_ = false;  // every one is in open_spans_

  bool is_live_ = false;
  bool has_read_ = false;
  bool fell_behind_ = false;
  std::deque<stream> streams_;
  std::deque<std::string> copies_;
  std::vector<std::size_t> heap_;  // of the streams that have a record
  std::size_t given_ = SIZE_MAX;   // the stream whose record was given last
  std::unique_ptr<known_site> own_site_;
  detail::thread_label own_thread_;
  std::string problem_;  // last, since read_header() fills in the others
};

}  // namespace sotto_tool
