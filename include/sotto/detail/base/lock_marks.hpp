// The marks by which Clang's -Wthread-safety checks which lock guards what. Other compilers ignore
// them.
#pragma once

#ifdef __clang__
#define SOTTO_DETAIL_LOCK_MARK(...) __attribute__((__VA_ARGS__))
#else
#define SOTTO_DETAIL_LOCK_MARK(...)
#endif

// For a member, which may be touched only under the lock.
#define SOTTO_DETAIL_GUARDED_BY(lock) SOTTO_DETAIL_LOCK_MARK(guarded_by(lock))

// For a function: its caller holds the lock, or it returns with the lock taken or released.
#define SOTTO_DETAIL_REQUIRES(...) SOTTO_DETAIL_LOCK_MARK(requires_capability(__VA_ARGS__))
#define SOTTO_DETAIL_ACQUIRES(...) SOTTO_DETAIL_LOCK_MARK(acquire_capability(__VA_ARGS__))
#define SOTTO_DETAIL_RELEASES(...) SOTTO_DETAIL_LOCK_MARK(release_capability(__VA_ARGS__))

// For a function that the analysis cannot follow, such as a handler of a fork or of a signal. Its
// comment says why it is safe.
#define SOTTO_DETAIL_UNCHECKED SOTTO_DETAIL_LOCK_MARK(no_thread_safety_analysis)
