// Statements that claim to be in other files. Include it last: __FILE__ stays changed.
#pragma once

#include <sotto/log.hpp>

namespace named_files {

#line 1 "src/a.cc"
inline bool plain() { return SOTTO_IS_ON(V(1)); }
#line 1 "./src/a.cc"
inline bool dotted() { return SOTTO_IS_ON(V(1)); }
#line 1 "../../src/a.cc"
inline bool out_of_tree() { return SOTTO_IS_ON(V(1)); }
#line 1 "/abs/p/src/a.cc"
inline bool absolute() { return SOTTO_IS_ON(V(1)); }
#line 1 "src/x/../a.cc"
inline bool detour() { return SOTTO_IS_ON(V(1)); }
#line 1 "..\\src\\a.cc"
inline bool backslashes() { return SOTTO_IS_ON(V(1)); }

#line 1 "a/util.cc"
inline void a_util() { SOTTO_VLOG(1, "a"); }
#line 1 "b/util.cc"
inline void b_util() { SOTTO_VLOG(1, "b"); }

#line 1 "lib/foo.cc"
inline void foo(int level) { SOTTO_VLOG(level, "{}", level); }
#line 1 "lib/busy.cc"
inline void busy() { SOTTO_VLOG(50, "busy"); }

#line 1 "lib/helper.h"
inline void helper() { SOTTO_VLOG(1, "helper"); }
#line 1 "lib/user.cc"
inline void user() {
  helper();
  SOTTO_VLOG(1, "user");
}

inline void conn(int& evaluations) {
#line 119 "../src/net/conn.cc"
  SOTTO_VLOG(2, "119") << (++evaluations, "");
  SOTTO_VLOG(2, "120") << (++evaluations, "");
  SOTTO_VLOG(3, "121") << (++evaluations, "");
  SOTTO_LOG(INFO, "122") << (++evaluations, "");
#line 140
  SOTTO_VLOG(2, "140") << (++evaluations, "");
  SOTTO_VLOG(2, "141") << (++evaluations, "");
}

}  // namespace named_files
