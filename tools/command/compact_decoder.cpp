#include "compact_decoder.hpp"

#include <sotto/detail/base/concat.hpp>
#include <sotto/detail/compact/format.hpp>
#include <utility>

namespace sotto_tool {

using namespace sotto::detail;

namespace {

constexpr std::size_t checksum_size = sizeof(std::uint32_t);

}  // namespace

// Reads numbers and bytes. Past the end it gives zeros, and is no longer sound.
class compact_decoder::cursor {
 public:
  explicit cursor(std::string_view bytes) noexcept
      : at_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  bool is_sound() const noexcept { return is_sound_; }
  bool at_end() const noexcept { return at_ == end_; }
  std::string_view rest() const noexcept { return {at_, static_cast<std::size_t>(end_ - at_)}; }

  char byte() noexcept { return at_ != end_ ? *at_++ : fail<char>(); }

  SOTTO_DETAIL_INLINE std::uint64_t varint() noexcept {
    if (rest().size() >= 3) {
      const auto byte_at = [this](int index) -> std::uint64_t {
        return static_cast<unsigned char>(at_[index]);
      };
      if (byte_at(0) < 128) return static_cast<unsigned char>(*at_++);
      if ((byte_at(1) & byte_at(2)) < 128) {
        const std::uint64_t third = byte_at(1) >> 7;
        const std::uint64_t number =
            (byte_at(0) & 127) | (byte_at(1) & 127) << 7 | byte_at(2) * third << 14;
        at_ += 2 + third;
        return number;
      }
    }
    std::uint64_t number = 0;
    for (int shift = 0; shift < 64 && at_ != end_; shift += 7) {
      const auto next = static_cast<unsigned char>(*at_++);
      number |= std::uint64_t{next & 127U} << shift;
      if (next < 128) return number;
    }
    return fail<std::uint64_t>();
  }

  SOTTO_DETAIL_INLINE std::string_view bytes(std::uint64_t count) noexcept {
    if (count > rest().size()) return fail<std::string_view>();
    const std::string_view taken = {at_, static_cast<std::size_t>(count)};
    at_ += count;
    return taken;
  }

  template <class T>
  SOTTO_DETAIL_INLINE T fixed() noexcept {
    return rest().size() < sizeof(T) ? fail<T>() : load<T>(bytes(sizeof(T)).data());
  }

 private:
  template <class T>
  T fail() noexcept {
    is_sound_ = false;
    at_ = end_;
    return {};
  }

  const char* at_;
  const char* end_;
  bool is_sound_ = true;
};

void compact_decoder::note(std::string_view problem, std::uint64_t offset) {
  if (problem_.empty()) {
    problem_ = concat({"at byte ", offset, ", ", problem});
  } else {
    ++more_problems_;
  }
}

std::string compact_decoder::take_problem() {
  if (refuses_input()) {
    problem_ = std::exchange(has_told_refusal_, true) ? "" : not_a_log;
    more_problems_ = 0;
  }
  if (const std::uint64_t more = std::exchange(more_problems_, 0))
    append_all(problem_, {" (and ", more, more == 1 ? " more problem)" : " more problems)"});
  return std::exchange(problem_, {});
}

void compact_decoder::end_input() {
  if (in_block_) {
    note("a block is cut short");
  } else if (stray_bytes_ != 0 && !stray_is_noted_) {
    note("there are bytes that belong to no block", offset_ - stray_bytes_);
  }
  in_block_ = false;
  stray_bytes_ = 0;
  has_ended_ = true;
}

// Takes input until block_ is whole. A marker that no zero follows always starts a new block.
bool compact_decoder::gather_block() {
  if (offset_ == 0) found_block_ = compact::starts_log(input_);
  while (!input_.empty()) {
    std::string_view piece = input_.substr(0, 1);
    const bool was_after_marker = std::exchange(after_marker_, false);
    if (!was_after_marker) {
      if (last_byte_ == compact::marker[0] && piece[0] == compact::marker[1]) {
        after_marker_ = true;
      } else {
        piece = in_block_ ? input_.substr(0, block_size_ - block_.size()) : input_;
        const std::size_t at = piece.find(compact::marker);
        after_marker_ = at != std::string_view::npos;
        if (after_marker_) piece = piece.substr(0, at + compact::marker.size());
      }
    }
    input_.remove_prefix(piece.size());
    offset_ += piece.size();
    last_byte_ = piece.back();

    if (was_after_marker) {
      if (piece[0] != 0) begin_block(piece[0]);
    } else if (!in_block_) {
      stray_bytes_ += piece.size();
    } else if (block_.append(piece).size() == block_size_ && block_is_whole()) {
      return true;
    }
  }
  // A follower keeps the decoders of many files that will hardly grow again.
  if (!in_block_) std::string().swap(block_);
  return false;
}

void compact_decoder::begin_block(char version) {
  const std::uint64_t start = offset_ - compact::marker.size() - 1;
  if (in_block_) {
    note("a block is cut short");
  } else if (stray_bytes_ > compact::marker.size() && !stray_is_noted_) {
    note("there are bytes that belong to no block", offset_ - 1 - stray_bytes_);
  }
  block_offset_ = start;
  stray_bytes_ = 0;
  found_block_ = found_block_ || version == compact::version;
  in_block_ = version == compact::version;
  stray_is_noted_ = !in_block_;
  if (!in_block_) {
    note((version & 127) == (compact::version & 127)
             ? "a block was made on a machine of another byte order"
             : concat({"a block's format version is ", version & 127,
                       ", which this version of sotto does not know"}));
  }
  if (block_.capacity() > std::size_t{1} << 20) std::string().swap(block_);
  block_.clear();
  body_start_ = 0;
  block_size_ = checksum_size + 1;
}

// Called whenever block_ has as many bytes as it was known to need.
bool compact_decoder::block_is_whole() {
  const char* problem = nullptr;
  if (body_start_ == 0) {
    cursor front(std::string_view(block_).substr(checksum_size));
    const std::uint64_t size = front.varint();
    if (!front.is_sound() && block_.size() < checksum_size + 5) {
      ++block_size_;
      return false;
    }
    if (size != 0 && size <= compact::block_size_limit) {
      body_start_ = block_.size();
      block_size_ += size;
      return false;
    }
    problem = "a block's size is not between 1 byte and 256 MiB";
  } else if (load<std::uint32_t>(block_.data()) !=
             compact::checksum(std::string_view(block_).substr(body_start_))) {
    problem = "a block is damaged: its checksum is wrong";
  }
  in_block_ = false;
  stray_is_noted_ = problem != nullptr;
  if (problem) note(problem);
  return !problem;
}

void compact_decoder::open_block() {
  cursor body(std::string_view(block_).substr(body_start_));
  const auto id = body.fixed<std::uint32_t>();
  tables_->choose_writer(id, body.varint());
  const std::uint64_t earliest = body.varint();
  const std::uint64_t latest = earliest + body.varint();
  time_ = earliest + body.varint();
  thread_ = nullptr;
  for (std::uint64_t code = 0; (code = body.varint()) != 0;) {
    const std::string_view bytes = body.bytes(body.varint());
    if (!body.is_sound() || !tables_->define(code, bytes))
      return note("a block's definitions are damaged");
  }
  if (!body.is_sound()) return note("a block's header is damaged");
  if (static_cast<std::int64_t>(latest) >= tables_->chosen().since &&
      static_cast<std::int64_t>(earliest) <= tables_->chosen().until) {
    records_ = body.rest();
  }
}

// Returns false, for the record that cannot be read.
bool compact_decoder::note_lost_definition() {
  note(tables_->error() == 0
           ? "records refer to definitions that were lost"
           : "records refer to definitions that could not be kept in a file in $TMPDIR or /tmp: " +
                 error_text(tables_->error()));
  return false;
}

SOTTO_DETAIL_INLINE std::string_view compact_decoder::read_text(cursor& values) {
  const std::uint64_t code = values.varint();
  if (code % 2 == 0) return values.bytes(code / 2);
  // Two bytes can stand for 256, so this is where a record could grow without bound.
  if (items_.size() < compact::block_size_limit) {
    if (const definition* const text = tables_->text(code / 2)) return text->bytes;
  }
  lacks_text_ = true;
  return {};
}

// Appends to items_. False if the shape is unsound.
SOTTO_DETAIL_INLINE bool compact_decoder::read_items(cursor& shape, cursor& values) {
  std::size_t starts[compact::depth_limit];
  int depth = 0;
  while (!shape.at_end()) {
    const char tag = shape.byte();
    if (tag == compact::end_of_nested) {
      if (depth == 0) return false;
      end_nested(items_, starts[--depth]);
      continue;
    }
    const auto role = static_cast<item_role>(static_cast<unsigned char>(tag) >> 4);
    const auto add = [&](auto value) {
      items_.commit(encode(items_.reserve(encoded_size(value)), role, value));
    };
    const auto type = static_cast<item_type>(tag & 15);
    if (type > item_type::nested) return false;
    switch (type) {
      case item_type::boolean: add(values.byte() != 0); break;
      case item_type::character: add(values.byte()); break;
      case item_type::signed_integer:
        add(static_cast<std::int64_t>(compact::unzigzag(values.varint())));
        break;
      case item_type::unsigned_integer: add(values.varint()); break;
      case item_type::float32: add(values.fixed<float>()); break;
      case item_type::address: add(values.fixed<address>()); break;
      case item_type::float64: {
        static constexpr double scales[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
        const auto decimals = static_cast<unsigned char>(shape.byte());
        if (decimals > compact::decimals_limit && decimals != compact::all_bits) return false;
        add(decimals == compact::all_bits
                ? values.fixed<double>()
                : static_cast<double>(values.varint()) / scales[decimals]);
        break;
      }
      case item_type::text:
        add(shape.byte() == compact::in_record ? read_text(values) : shape.bytes(shape.varint()));
        break;
      case item_type::nested:
        if (shape.byte() == compact::in_record) {
          add(nested_value{read_text(values)});
        } else {
          if (depth == compact::depth_limit) return false;
          starts[depth++] = begin_nested(items_, role, static_cast<nested_kind>(shape.byte()));
        }
        break;
    }
  }
  return depth == 0 && shape.is_sound();
}

// False if the record is unwanted or cannot be read.
SOTTO_DETAIL_INLINE bool compact_decoder::read_record(entry& out) {
  const auto refuse = [this](const char* problem) {
    note(problem);
    return false;
  };
  cursor values(std::exchange(records_, {}));
  const std::uint64_t head = values.varint();
  if (head % 2 != 0) {
    const definition* const thread = tables_->description(values.varint());
    thread_ = thread ? thread->thread : nullptr;
  }
  time_ += compact::unzigzag(values.varint());
  // Without its shape, there is no telling where the next record starts.
  const definition* const described = tables_->description(head / 2);
  if (!described) return note_lost_definition();

  cursor shape(described->bytes);
  const bool is_shape = shape.byte() == static_cast<char>(compact::description::shape);
  const definition* const site_entry = tables_->description(shape.fixed<std::uint32_t>());
  items_.clear();
  lacks_text_ = false;
  if (!is_shape || !read_items(shape, values) || !values.is_sound())
    return refuse("a block's records are damaged");
  records_ = values.rest();

  if (!site_entry || !site_entry->origin || !thread_ || lacks_text_) return note_lost_definition();
  const known_site& origin = *site_entry->origin;
  out = {&origin.prepared, thread_, static_cast<std::int64_t>(time_), items_.view()};
  if (origin.could_explode(out.items)) return refuse(known_site::explosion);
  return origin.wanted && tables_->chosen().wants_time(out.time);
}

bool compact_decoder::next(entry& out) {
  for (;;) {
    while (!records_.empty()) {
      if (read_record(out)) return true;
    }
    if (!gather_block()) return false;
    open_block();
  }
}

}  // namespace sotto_tool
