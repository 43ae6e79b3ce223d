// The whole back end, for a program that builds it itself: define SOTTO_SEPARATE_RUNTIME in every
// source file, and include this in one of them. The packages do that for you.
#pragma once

#include "detail/output/code_sinks.hpp"
#include "detail/output/journald.hpp"
#include "detail/output/relay_output.hpp"
#include "detail/output/subscription_queue.hpp"
#include "detail/process/entry_points.hpp"
#include "detail/process/span_entry_points.hpp"
#include "detail/statement/entry_points.hpp"
