// Finds an operator<< that is declared at file scope, and not in its type's namespace.
//
// A template sees a later declaration only through argument-dependent lookup. So the left operand
// here is a type that brings the global namespace, and the file's unnamed one, into that lookup.
#pragma once

#include <ctime>
#include <ostream>
#include <type_traits>

#include "print.hpp"

// This type brings the file's unnamed namespace into the lookup. It also gives each source file its
// own instances of `operand`, so that the linker cannot give one the static operator of another.
namespace {  // NOLINT(cert-dcl59-cpp,google-build-namespaces)
struct sotto_detail_this_file {};
}  // namespace

namespace sotto::inline SOTTO_DETAIL_ABI::detail::outer_inserter {

template <class... FromOtherNamespaces>
struct stream_reference {
  std::ostream& stream;

  operator std::ostream&() const noexcept { return stream; }  // NOLINT(*-explicit-constructor)
};

// ::tm is here only because it is a type of the global namespace.
using file_scope_stream = stream_reference<::tm, ::sotto_detail_this_file>;

// This operator is a decoy. It beats any that would have to convert the value, so `exists` is false
// for those. They are left to the call site, since only it can rank them.
struct none {};
template <class T>
none operator<<(std::ostream&, const T&);

template <class T>
concept exists = requires(std::ostream& stream, const T& value) {
  requires std::is_same_v<decltype(file_scope_stream{stream} << value), std::ostream&>;
};

// A value that prints by that operator.
template <class T, class Stream = file_scope_stream>
struct operand {
  const T& value;

  void print(std::ostream& stream) const { Stream{stream} << value; }
};

template <class T, class Stream>
std::ostream& operator<<(std::ostream& stream, const operand<T, Stream>& wrapped) {
  wrapped.print(stream);
  return stream;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail::outer_inserter
