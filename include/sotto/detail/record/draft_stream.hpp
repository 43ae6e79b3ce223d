// Defines the std::ostream through which `<<` operands write into a draft.
#pragma once

#include <ios>
#include <ostream>
#include <streambuf>

#include "draft.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Any operator<< for these streams goes in this namespace, since in `detail` it would hide the
// global ones.
namespace streams {

// Appends what it is given to the text of one draft. It is made when that draft first needs it, and
// stays with it from statement to statement. Like the draft, it has no lock.
class draft_stream : public std::ostream {
 public:
  draft& record() const noexcept { return text_.record; }

  // Whether `stream` writes into a draft. It needs no RTTI, and works across modules.
  static bool is_draft(std::ostream& stream) {
    return stream.rdbuf() && stream.rdbuf()->in_avail() == signature;
  }

  // Whether a deferred operand would print as it does here.
  SOTTO_DETAIL_INLINE bool is_plain() const noexcept {
    const std::ios& state = *this;
    return state.flags() == (skipws | dec) && state.width() == 0 && state.precision() == 6 &&
           !text_.has_locale;
  }

  // Forgets the manipulators of the last statement, which seldom has any.
  SOTTO_DETAIL_INLINE void tidy() {
    if (SOTTO_DETAIL_UNLIKELY(text_.used || !is_plain() || !good() || fill() != ' ')) reset();
  }

  // Forgets every manipulator, and also what one has left in iword() or pword().
  void reset_for_use() {
    reset();
    text_.used = true;
  }

 protected:
  explicit draft_stream(draft& record) : std::ostream(nullptr), text_(record) {
    // Deferred operands know no locale, so neither do the others.
    defaults_.imbue(std::locale::classic());
  }

 private:
  // What a draft's buffer says can be read from it. No other buffer gives a count below -1.
  static constexpr std::streamsize signature = -0x5077;

  // It keeps nothing back, so that its text and the draft's other items stay in order.
  struct text_buffer final : std::streambuf {
    explicit text_buffer(draft& target) : record(target) {}

    std::streamsize xsputn(const char* text, std::streamsize size) override {
      used = true;
      record.extend_text({text, static_cast<std::size_t>(size)});
      return size;
    }
    int_type overflow(int_type c) override {
      const char byte = traits_type::to_char_type(c);
      if (c != traits_type::eof()) xsputn(&byte, 1);
      return traits_type::not_eof(c);
    }
    std::streamsize showmanyc() override { return signature; }
    void imbue(const std::locale&) override { has_locale = true; }

    draft& record;
    bool used = true;
    bool has_locale = false;
  };

  SOTTO_DETAIL_OUTLINE void reset() {
    exceptions(goodbit);
    rdbuf(&text_);
    copyfmt(defaults_);
    text_.used = text_.has_locale = false;
  }

  text_buffer text_;
  std::ios defaults_{nullptr};
};

// Every draft's stream has this type. Code that knows so can reach the stream's std::ios, a virtual
// base, at a fixed offset, with no look at the vtable.
class final_draft_stream final : public draft_stream {
 public:
  explicit final_draft_stream(draft& record) : draft_stream(record) {}
};

}  // namespace streams

using streams::draft_stream;
using streams::final_draft_stream;

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
