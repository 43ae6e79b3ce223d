// Divides a record that is too large for its reader into several that each fit.
//
// Each part has a piece of the message, and all of the contexts and fields. If those would take
// the message's room, the longest are cut, and end in a mark.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "distinct_fields.hpp"
#include "message.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// It learns the size of a part by rendering it, so it serves any format. It is a local variable
// that refers to the record, and needs no lock.
class record_parts {
 public:
  using renderer = void (*)(const void* function, const resolved_record&);

  SOTTO_DETAIL_COLD record_parts(buffer& out, const resolved_record& whole, const void* function,
                                 renderer call)
      : out_(out), whole_(whole), function_(function), render_(call) {
    site bare = whole.origin;
    bare.format = {};
    for (std::string_view* name : {&bare.file, &bare.function, &bare.channel})
      *name = cut_to(*name, name_limit);
    origin_.assign(bare);
  }

  SOTTO_DETAIL_COLD void append_all(std::size_t limit) {
    buffer message;
    append_message(message, whole_.origin.plan(), whole_.items);
    drop_final_newline(message, 0);
    // An escape is at most six times as long as its byte.
    const std::size_t fixed = fit_fields(limit - (std::min)(limit / 2, 6 * message.size()));
    const std::size_t room = limit - (std::min)(fixed, limit - shortest_cut);
    std::string_view rest = message.view();
    do {
      const std::size_t start = out_.size();
      std::string_view piece = cut_to(rest, room);
      while (render(piece) > limit && piece.size() > shortest_cut) {
        const std::size_t sixteenths = (out_.size() - start - fixed) * 16 / room + 1;
        out_.truncate(start);
        piece = cut_to(piece, (std::max)(piece.size() * 15 / sixteenths, shortest_cut));
      }
      rest.remove_prefix(piece.size());
    } while (!rest.empty());
  }

 private:
  static constexpr std::size_t shortest_cut = 64;
  static constexpr std::size_t name_limit = 1024;

  // Makes `items_` the contexts and fields, such that a part with no message has at most `limit`
  // bytes, and returns its size. When shorter values no longer help, it leaves fields out.
  SOTTO_DETAIL_COLD std::size_t fit_fields(std::size_t limit) {
    const distinct_fields fields(whole_.items);
    const auto total = static_cast<std::size_t>(fields.end() - fields.begin());
    buffer contexts;
    append_contexts(contexts, whole_.items);
    for (std::size_t longest = limit, count = total;;) {
      items_.truncate(0);
      const std::string_view context = contexts.view().substr(0, limit + 1);
      add_cut({item_role::context, item_type::text, static_cast<std::uint32_t>(context.size()),
               context.data()},
              longest);
      for (const auto* field = fields.begin(); field != fields.begin() + count; ++field) {
        add_cut(field->key, name_limit);
        add_cut(field->value, longest);
      }
      if (count != total) {
        append_item(items_, item_role::key, cut_text);
        append_item(items_, item_role::value, std::uint64_t{total - count});
      }
      const std::size_t size = render({});
      out_.truncate(out_.size() - size);
      if (size <= limit || (longest <= shortest_cut && count == 0)) return size;
      longest > shortest_cut ? longest = (std::max)(longest / 4 * 3, shortest_cut) : count /= 2;
    }
  }

  // An item of more than `longest` bytes becomes its text, cut to that size.
  SOTTO_DETAIL_COLD void add_cut(item value, std::size_t longest) {
    const std::size_t start = items_.size();
    if (value.size <= longest)
      return value.visit([&](auto plain) { append_item(items_, value.role, plain); });
    if (value.type == item_type::text) value.size = static_cast<std::uint32_t>(longest + 1);
    append_as_text_item(items_, value);
    const std::string_view text = items_.view(start + text_item_overhead);
    if (text.size() <= longest) return;
    items_.truncate(start + text_item_overhead + cut_to(text, longest).size());
    append_text(items_, cut_text);
    end_nested(items_, start);  // A text's size is kept in the same way.
  }

  // Appends the part that has this piece of the message, and returns its size.
  SOTTO_DETAIL_COLD std::size_t render(std::string_view piece) {
    const std::size_t start = out_.size();
    const std::size_t fields_end = items_.size();
    append_item(items_, item_role::operand, piece);
    append_item(items_, item_role::operand, '\n');  // Formats drop this one, and keep the piece's.
    render_(function_, {origin_, whole_.thread, whole_.time, items_.view(), whole_.has_given_time});
    items_.truncate(fields_end);
    return out_.size() - start;
  }

  buffer& out_;
  const resolved_record& whole_;
  const void* function_;
  renderer render_;
  prepared_site origin_;
  buffer items_;
};

// `render(record)` appends one record to `out`. This has it append the whole record, or if that
// takes more than `limit` bytes, its parts.
template <class Render>
void append_in_parts(buffer& out, const resolved_record& whole, std::size_t limit,
                     const Render& render) {
  const std::size_t start = out.size();
  render(whole);
  if (SOTTO_DETAIL_LIKELY(out.size() - start <= limit)) return;
  out.truncate(start);
  record_parts(out, whole, &render, [](const void* function, const resolved_record& part) {
    (*static_cast<const Render*>(function))(part);
  }).append_all(limit);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
