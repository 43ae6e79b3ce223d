// Finds which Asio a source file uses. Standalone Asio and Boost.Asio can clash in one file, so
// this takes whichever has been included already, and defines nothing if neither has.
#pragma once

#include <utility>  // Boost 1.74 forgets it.

#if defined(ASIO_DECL) && __has_include(<asio/query.hpp>)
#include <asio/bind_executor.hpp>
#include <asio/execution.hpp>
#include <asio/prefer.hpp>
#include <asio/query.hpp>
#include <asio/require.hpp>
#include <asio/use_awaitable.hpp>
#include <asio/version.hpp>
#define SOTTO_DETAIL_ASIO asio
#define SOTTO_DETAIL_ASIO_VERSION ASIO_VERSION
#if ASIO_VERSION >= 102400
#include <asio/deferred.hpp>
#endif
#ifdef ASIO_HAS_CO_AWAIT
#define SOTTO_DETAIL_ASIO_AWAITS
#endif

#elif defined(BOOST_ASIO_DECL) && __has_include(<boost/asio/query.hpp>)
#include <boost/asio/bind_executor.hpp>
#include <boost/asio/execution.hpp>
#include <boost/asio/prefer.hpp>
#include <boost/asio/query.hpp>
#include <boost/asio/require.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/version.hpp>
#define SOTTO_DETAIL_ASIO boost::asio
#define SOTTO_DETAIL_ASIO_VERSION BOOST_ASIO_VERSION
#if BOOST_ASIO_VERSION >= 102400
#include <boost/asio/deferred.hpp>
#endif
#ifdef BOOST_ASIO_HAS_CO_AWAIT
#define SOTTO_DETAIL_ASIO_AWAITS
#endif
#endif
