#include "recording_reader.hpp"

#include <algorithm>
#include <cstddef>
#include <sotto/detail/record/cycle_clock.hpp>
#include <sotto/detail/record/ring.hpp>
#include <sotto/detail/render/message.hpp>
#include <tuple>
#include <utility>

namespace sotto_tool {
namespace {

using namespace sotto::detail;

// Format 1 has rings in place of the directory and the pages, each behind one of these.
struct ring_header {
  std::atomic<std::uint64_t> head;
  std::atomic<std::uint64_t> tail;
  struct owner_facts {
    std::uint32_t thread;
    char thread_name[32];
    char reserved[12];
  } owner;
};
static_assert(sizeof(ring_header) == 64);

constexpr std::uint64_t page_count_limit = 1 << 17;
// So much of a live file is copied at once, newest first, before its writer can overwrite it.
constexpr std::size_t copy_limit = std::size_t{24} << 20;

// Returns the id of the span that a record begins, or 0.
std::uint64_t begun_span(std::string_view items) {
  std::uint64_t id = 0;
  for_each_field(items, [&id](const item& key, const item& value) {
    if (key.text() == span_begin_key && value.type == item_type::unsigned_integer)
      id = load<std::uint64_t>(value.data);
  });
  return id;
}

}  // namespace

recording_reader::recording_reader(std::string_view bytes, selection chosen)
    : bytes_(bytes), chosen_(std::move(chosen)), problem_(read_header()) {}

const recording_header& recording_reader::header() const noexcept {
  return *reinterpret_cast<const recording_header*>(bytes_.data());
}

// As much of the range as the file holds, in whole words.
std::string_view recording_reader::part(std::uint64_t offset, std::uint64_t size) const noexcept {
  if (offset >= bytes_.size()) return {};
  const std::uint64_t present = std::min<std::uint64_t>(size, bytes_.size() - offset);
  return bytes_.substr(offset, present / 8 * 8);
}

void recording_reader::note(const char* problem) {
  if (problem_.empty()) problem_ = problem;
}

// Returns the problem, if any.
std::string recording_reader::read_header() {
  if (!bytes_.starts_with(recording_magic)) return "it is not a sotto recording";
  if (bytes_.size() < sizeof(recording_header)) return "it is cut short";
  const std::uint32_t version = header().version.load(std::memory_order_acquire);
  if (version == 0) return "its process has not set it up";
  if (version << 8 == 0) return "it was made on a machine of another byte order";
  if (version > recording_version) {
    return "its format version is " + std::to_string(version) +
           ", which this version of sotto does not know";
  }
  sites_capacity_ = header().sites_capacity;
  unit_size_ = header().page_size;
  unit_count_ = header().page_count;
  if (std::max({sites_capacity_, unit_size_, unit_count_}) > std::uint64_t{1} << 31 ||
      unit_count_ == 0 || unit_size_ < 1024 || (sites_capacity_ | unit_size_) % 8 != 0 ||
      (version != 1 && unit_count_ > page_count_limit)) {
    return "its header is damaged";
  }
  version_ = version;
  const std::uint64_t overhead = version == 1 ? sizeof(ring_header) : sizeof(chunk_entry);
  const std::uint64_t end =
      sizeof(recording_header) + sites_capacity_ + unit_count_ * (overhead + unit_size_);
  return end > bytes_.size() ? "it is cut short" : "";
}

void recording_reader::read_sites() {
  const std::uint64_t size = header().sites_size.load(std::memory_order_acquire);
  const std::string_view list = part(sizeof(recording_header), std::min(size, sites_capacity_));
  ring_reader reader(list, sites_read_, list.size());
  for (stored_record record; reader.read(record);) {
    item_reader items(record.items);
    const auto origin = read_site(items);
    if (!origin || record.site != sites_.size() + 1) break;
    sites_.emplace_back(*origin, chosen_);
    sites_read_ = reader.position();
  }
  if (sites_read_ != size) note("its list of sites is damaged");
}

void recording_reader::find_chunks() {
  const std::uint64_t directory = sizeof(recording_header) + sites_capacity_;
  const std::uint64_t pages = directory + unit_count_ * sizeof(chunk_entry);
  const std::string_view entries = part(directory, pages - directory);
  const auto* const first = reinterpret_cast<const chunk_entry*>(entries.data());
  // Later chunks wait for the next round, since the scan may have passed the ones before them.
  const std::uint64_t last =
      is_live_ ? header().last_serial.load(std::memory_order_acquire) : UINT64_MAX;

  std::vector<std::pair<chunk_view, std::uint64_t>> chunks;
  std::uint64_t taken = 0;
  std::uint64_t opened = 0;
  for (std::uint64_t page = 0; page < entries.size() / sizeof(chunk_entry); ++page) {
    // On tmpfs, reading a hole through a mapping takes a page again, or raises SIGBUS if there is
    // none. So the scan of a trimmed file stops once it has every chunk that was ever opened.
    if (header().trimming.load() != trim_stage::none && opened == header().last_serial.load())
      break;
    const chunk_view view(first[page]);
    if (view.serial != 0 && view.serial <= header().last_serial.load()) ++opened;
    if (view.serial == 0 || view.serial > last) continue;
    // Chunks that overlapped would be read many times over.
    if (view.size % 8 != 0 || view.size > (unit_count_ - page) * unit_size_ ||
        taken + view.size > 2 * unit_count_ * unit_size_) {
      note("a chunk's entry is damaged");
    } else {
      taken += view.size;
      chunks.emplace_back(view, page);
    }
  }
  std::sort(chunks.begin(), chunks.end(), [](const auto& a, const auto& b) {
    return std::tie(a.first.facts.stream, b.first.serial) <
           std::tie(b.first.facts.stream, a.first.serial);
  });

  const auto earlier = std::exchange(read_up_to_, {});
  for (auto at = chunks.begin(); at != chunks.end();) {
    const chunk_facts& newest = at->first.facts;
    const auto known = earlier.find(newest.stream);
    const std::uint64_t from = known == earlier.end() ? 0 : known->second;
    std::uint64_t start = read_up_to_[newest.stream] = newest.start + at->first.size;
    stream& each = streams_.emplace_back();
    each.thread = {header().process, newest.thread,
                   unpadded({newest.thread_name, sizeof newest.thread_name})};
    for (; at != chunks.end() && at->first.facts.stream == newest.stream; ++at) {
      const auto& [view, page] = *at;
      if (view.facts.start + view.size != start && !is_live_) note("a chunk is missing");
      start = view.facts.start;
      const std::uint64_t skip = from > start ? (from - start) / 8 * 8 : 0;
      if (skip >= view.size) continue;
      each.extents.push_back({part(pages + page * unit_size_ + skip, view.size - skip),
                              is_live_ ? &first[page].serial : nullptr, view.serial});
    }
    if (has_read_ && start > from) fell_behind_ = true;
    if (each.extents.empty()) streams_.pop_back();
  }
}

void recording_reader::find_ring(std::uint64_t offset) {
  const auto& ring = *reinterpret_cast<const ring_header*>(bytes_.data() + offset);
  std::uint64_t& read_up_to = read_up_to_[offset];
  for (int attempts = 0; attempts < 100; ++attempts) {
    const std::uint64_t head = ring.head.load(std::memory_order_acquire);
    ring_header::owner_facts owner{};
    copy_live(&owner, {reinterpret_cast<const char*>(&ring.owner), sizeof owner});
    order_loads();
    const std::uint64_t from = std::max(ring.tail.load(std::memory_order_acquire), read_up_to);
    if (from > head || head - from > unit_size_ || (from | head) % 8 != 0) {
      if (ring.head.load(std::memory_order_acquire) != head) continue;
      return note("a ring's header is damaged");
    }
    if (has_read_ && from > read_up_to) fell_behind_ = true;
    read_up_to = head;
    if (from == head) return;

    // Each lap starts with a record, so damage to the older one spares the newer.
    const std::uint64_t older = std::min(head - from, unit_size_ - from % unit_size_);
    const auto* const guard = is_live_ ? &ring.tail : nullptr;
    stream& each = streams_.emplace_back();
    each.thread = {header().process, owner.thread,
                   unpadded({owner.thread_name, sizeof owner.thread_name})};
    each.extents = {{part(offset + sizeof ring, head - from - older), guard, from + older},
                    {part(offset + sizeof ring + from % unit_size_, older), guard, from}};
    return;
  }
  fell_behind_ = true;
}

// How many bytes at the start of an extent cannot be trusted, if they were read before this call.
std::size_t recording_reader::overwritten(const extent& each) const noexcept {
  if (!each.guard) return 0;
  order_loads();
  const std::uint64_t now = each.guard->load(std::memory_order_relaxed);
  if (version_ != 1) return now == each.mark ? 0 : each.bytes.size();
  return now < each.mark ? 0
                         : std::min<std::uint64_t>((now - each.mark) / 8 * 8, each.bytes.size());
}

// False if the writer was so quick that nothing is left of some stream.
bool recording_reader::copy_streams() {
  std::size_t copied = 0;
  bool has_all = true;
  std::vector<stream*> open;
  for (stream& each : streams_) open.push_back(&each);
  for (std::size_t age = 0; !open.empty(); ++age) {
    std::erase_if(open, [&](stream* each) {
      if (age == each->extents.size()) return true;
      extent& next = each->extents[age];
      if (next.bytes.size() > copy_limit - copied) return true;
      copied += next.bytes.size();
      std::string& copy = copies_.emplace_back(next.bytes.size(), '\0');
      copy_live(copy.data(), next.bytes);
      const std::size_t lost = overwritten(next);
      next = {std::string_view(copy).substr(lost)};
      if (lost == 0) return false;
      has_all = has_all && (age != 0 || !next.bytes.empty());
      fell_behind_ = fell_behind_ || has_read_;
      each->extents.resize(age + 1);
      return true;
    });
  }
  return has_all;
}

recording_reader::kept_spans recording_reader::read_span_slots() {
  kept_spans kept;
  if (version_ == 1) return kept;
  const std::uint64_t size = header().span_slots.load() * sizeof(span_slot);
  const std::string_view slots = part(
      sizeof(recording_header) + sites_capacity_ + unit_count_ * (sizeof(chunk_entry) + unit_size_),
      size);
  if (slots.size() != size) note("it is cut short");
  kept_beginning copy{};
  for (std::size_t at = 0; at + sizeof(span_slot) <= slots.size(); at += sizeof(span_slot)) {
    const std::uint64_t id = reinterpret_cast<const span_slot*>(slots.data() + at)->read(copy);
    if (id != 0) kept[id] = copy;
  }
  facts_.unkept_spans = header().unkept_spans.load();
  knows_open_spans_ = size != 0 && slots.size() == size && facts_.unkept_spans == 0;
  return kept;
}

// Makes a stream of one record for each of these that no stream has.
void recording_reader::add_overwritten_beginnings(kept_spans kept) {
  std::map<std::uint32_t, thread_label> labels;
  for (auto each = streams_.begin(); each != streams_.end() && !kept.empty(); ++each) {
    labels[each->thread.id] = each->thread;
    for (stream probe = *each; advance(probe);) kept.erase(begun_span(probe.items));
  }
  // Of two records with one time, that of the earlier stream comes first.
  for (auto each = kept.rbegin(); each != kept.rend(); ++each) {
    const kept_beginning& beginning = each->second;
    record_header lead = beginning.header;
    buffer items;
    if (beginning.is_text != 0) {
      site origin;
      if (lead.site - 1 < sites_.size()) origin = sites_[lead.site - 1].prepared;
      origin.format = {};
      append_site(items, origin);
      lead.site = self_described;
    }
    items.append(beginning.items());
    lead.size = static_cast<std::uint32_t>(sizeof lead + items.size());
    std::string& record = copies_.emplace_back(footprint(items.size()), '\0');
    copy_bytes(store(record.data(), lead), items.view());
    stream& made = streams_.emplace_front();
    const thread_label unnamed(header().process, beginning.thread, {});
    made.thread = labels.emplace(beginning.thread, unnamed).first->second;
    made.extents = {{record}};
  }
}

void recording_reader::start_round(bool is_live) {
  is_live_ = is_live;
  fell_behind_ = false;
  heap_.clear();
  given_ = SIZE_MAX;
  if (version_ == 0) return;
  facts_.program = unpadded({header().program, sizeof header().program});
  facts_.is_live = is_live;
  // A slot is filled after its record is written, so any of these that no stream has is
  // overwritten.
  kept_spans open_before = has_read_ ? kept_spans() : read_span_slots();
  for (int attempts = 0; attempts < 20; ++attempts) {
    if (!has_read_) read_up_to_.clear();
    streams_.clear();
    copies_.clear();
    if (version_ != 1) find_chunks();
    for (std::uint64_t index = 0; version_ == 1 && index < unit_count_; ++index) {
      const std::uint64_t offset =
          sizeof(recording_header) + sites_capacity_ + index * (sizeof(ring_header) + unit_size_);
      if (offset + sizeof(ring_header) > bytes_.size()) break;
      find_ring(offset);
    }
    if (!is_live || copy_streams() || has_read_) break;
  }
  has_read_ = true;
  read_sites();  // after the records, so that it has all their sites
  open_spans_ = read_span_slots();
  add_overwritten_beginnings(std::move(open_before));
  for (std::size_t index = 0; index < streams_.size(); ++index) {
    if (advance(streams_[index])) heap_.push_back(index);
  }
  // In order, they are a heap.
  std::sort(heap_.begin(), heap_.end(), [this](std::size_t a, std::size_t b) {
    return std::tie(streams_[a].order, a) < std::tie(streams_[b].order, b);
  });
}

// Moves a stream to its next record.
bool recording_reader::advance(stream& each) {
  while (!each.extents.empty()) {
    const extent& current = each.extents.back();
    std::string_view rest = current.bytes.substr(each.offset);
    if (current.guard && !rest.empty()) {
      char start[8];
      copy_live(start, rest.substr(0, sizeof start));
      rest = rest.substr(0, (std::size_t{load<std::uint32_t>(start)} + 7) / 8 * 8);
      each.copy.resize(rest.size());
      copy_live(each.copy.data(), rest);
      rest = each.copy;
      if (const std::size_t lost = overwritten(current); lost > each.offset) {
        each.offset = lost;
        fell_behind_ = true;
        continue;
      }
    }
    ring_reader reader(rest, 0, rest.size());
    stored_record record;
    const bool found = reader.read(record);
    each.offset += reader.position();
    if (found) {
      each.site = record.site;
      each.items = record.items;
      each.time = not_before(each.time, record.time);
      each.order = std::max(each.order, each.time);
      return true;
    }
    if (reader.position() != 0) continue;  // past padding
    if (each.offset != current.bytes.size())
      note(version_ == 1 ? "a ring's records are damaged" : "a chunk's records are damaged");
    each.extents.pop_back();
    each.offset = 0;
  }
  return false;
}

// False if the stream's record is unwanted or unsound.
bool recording_reader::resolve(const stream& each, entry& out) {
  if (!chosen_.wants_time(each.time)) return false;
  item_reader items(each.items);
  out.thread = &each.thread;
  if (std::uint64_t id = 0; items.read(item_role::thread, id)) {
    own_thread_ = {header().process, static_cast<std::uint32_t>(id), {}};
    out.thread = &own_thread_;
  }
  const known_site* origin = nullptr;
  if (each.site != self_described) {
    if (each.site <= sites_.size()) origin = &sites_[each.site - 1];
  } else if (const auto described = read_site(items)) {
    own_site_ = std::make_unique<known_site>(*described, chosen_);
    origin = own_site_.get();
  }
  if (!origin) note("a record's site is missing");
  if (!origin || !origin->wanted) return false;

  out.origin = &origin->prepared;
  out.time = each.time;
  out.items = items.rest();
  out.recording = &facts_;
  const std::uint64_t span = knows_open_spans_ ? begun_span(out.items) : 0;
  out.span_has_ended = span != 0 && !open_spans_.contains(span);
  for (item next{}; items.read(next);) {
  }
  if (!items.rest().empty()) {
    note("a record's content is damaged");
  } else if (origin->could_explode(out.items)) {
    note(known_site::explosion);
  } else {
    return true;
  }
  return false;
}

bool recording_reader::next(entry& out) {
  const auto is_later = [this](std::size_t a, std::size_t b) {
    return std::tie(streams_[a].order, a) > std::tie(streams_[b].order, b);
  };
  do {
    const bool goes_on = given_ != SIZE_MAX && advance(streams_[given_]);
    if (goes_on && (heap_.empty() || is_later(heap_.front(), given_))) continue;
    if (goes_on) {
      heap_.push_back(given_);
      std::push_heap(heap_.begin(), heap_.end(), is_later);
    }
    given_ = SIZE_MAX;
    if (heap_.empty()) return false;
    std::pop_heap(heap_.begin(), heap_.end(), is_later);
    given_ = heap_.back();
    heap_.pop_back();
  } while (!resolve(streams_[given_], out));
  return true;
}

}  // namespace sotto_tool
