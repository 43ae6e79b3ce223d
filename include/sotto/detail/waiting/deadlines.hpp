// Every kind of time for which sotto waits, in milliseconds. docs/architecture.md lists them too.
//
// When one passes, sotto gives up on an output, and counts what that costs, or it looks again at
// something that it was not told of. Only one bears on safety: see thread_scopes::close.
#pragma once

#include <climits>

#include "../base/compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail::deadline {

inline constexpr int never_ms = INT_MAX;

// How long a thread sleeps before it looks again.

// The writer while records keep coming, and a retry of what is held only for a moment.
inline constexpr int nap_ms = 1;
// A thread that waits for an output, to see whether that has stalled.
inline constexpr int poll_ms = 20;
// The writer after a pause in the records. It is the longest that a queued record waits.
inline constexpr int long_nap_ms = 45;
// A look at what others may change, such as a path, and a thread's wait for more work.
inline constexpr int look_ms = 200;
// The flush of buffered records.
inline constexpr int flush_ms = 500;
// A thread with nothing to do, in case it was not woken or is no longer needed.
inline constexpr int idle_ms = 1000;
// The writer polls for this long after the last record, so that a statement need not wake it.
inline constexpr int polling_ms = 10'000;
// A look for the old files of a log that have outlived SOTTO_FILE_AGE.
inline constexpr int expiry_ms = 60'000;

// How long sotto waits for something that makes no progress.

// A fork, a warning and a signal handler, none of which the host expects to block.
inline constexpr int brief_ms = 1000;
// A failed check, a scope whose value is being formatted, and at least the removal of a sink.
inline constexpr int failure_ms = 2000;
// Each step of a crash report.
inline constexpr int crash_step_ms = 3000;
// A stopping signal, unless SOTTO_EXIT_TIMEOUT is set, and the request of a command.
inline constexpr int stop_ms = 5000;
// A statement, a flush and exit, for a user's sink or a daemon. It then counts as stalled.
inline constexpr int stall_ms = 10'000;

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail::deadline
