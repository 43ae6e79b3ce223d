# shellcheck shell=bash
# Runs the programs of consumer/, however they were built, and checks what they write.
# Call these in a scratch folder.

# expect FILE REGEX, and its opposite.
expect() {
  grep -Eq -- "$2" "$1" || fail "nothing matches '$2' in $1:"$'\n'"$(head -n 40 "$1")"
}
expect_no() {
  [[ -e $1 ]] || fail "there is no $1"
  ! grep -E -- "$2" "$1" || fail "$1 should not match '$2'"
}

# verify_app TRACE COMMAND...: TRACE is what a backtrace must give: lines, modules or none.
verify_app() {
  local trace=$1 mode
  shift
  for mode in sync async; do
    SOTTO_MODE=$mode verify_statements "$@"
    SOTTO_MODE=$mode verify_files "$@"
    SOTTO_MODE=$mode verify_failed_check "$trace" "$@"
  done
}

verify_statements() {
  "$@" statements 2>quiet.txt
  expect quiet.txt '^I[0-9]{8} [0-9:.]{15} +[0-9]+ app\.cpp:[0-9]+\] listening on 8080$'
  expect quiet.txt '^W.*\] slow peer ann 1\.5$'
  expect quiet.txt '\] every third 3$'
  expect quiet.txt '\] session 7: login user=ann ms=12$'
  expect_no quiet.txt 'visit|on a channel|every third [1245]'

  SOTTO_LOG=warning,app.cpp=2 "$@" statements 2>loud.txt
  expect loud.txt '\] visit 3$'

  SOTTO_LOG=warning,other=2,@dispatch=1,app=noisy "$@" statements 2>channel.txt
  expect channel.txt 'on a channel$'
  expect channel.txt '^sotto: .*SOTTO_LOG.*noisy'
  expect_no channel.txt 'visit|listening'

  SOTTO_FORMAT=json SOTTO_CONSOLE=stdout "$@" statements >json.txt
  expect json.txt '"message":"login".*"fields":\{"user":"ann","ms":12\}'
}

verify_files() {
  local records
  rm -rf logs
  SOTTO_FILE=logs/new/app.log "$@" threads
  SOTTO_FILE=logs/new/app.log "$@" threads
  records=$(grep -Ec '\] thread [0-3] record [0-9]+$' logs/new/app.log)
  ((records == 4000)) || fail "two runs appended $records records, not 4000"

  SOTTO_FILE=logs/app.log SOTTO_FILE_SIZE=16K SOTTO_FILE_COUNT=100 "$@" threads
  [[ -s logs/app.log.2 ]] || fail "the file was not rotated"
  records=$(sed 's/.*\] //' logs/app.log* | sort | uniq -u | grep -c '^thread')
  ((records == 2000)) || fail "$records records survive rotation once each, not 2000"
}

verify_exit_while_busy() {
  rm -f flood.log
  SOTTO_MODE=async SOTTO_FILE=flood.log "$@" flood || fail "it did not exit cleanly"
  (($(wc -l <flood.log) == 100000)) || fail "records were lost at exit"
}

verify_failed_check() {
  local trace=$1
  shift
  ulimit -c 0
  if { "$@" check 2>check.txt; } 2>/dev/null; then fail "a failed check did not stop it"; fi
  expect check.txt 'last words$'
  expect check.txt '^F.*\] Check failed: shape\.size\(\) == 3 \(2 vs\. 3\) bad shape$'
  case $trace in
    lines) expect check.txt '#0 check_shape.* at .*app\.cpp:[0-9]+$' ;;
    modules) expect check.txt '#0 .*app(\.exe)?\+0x[0-9a-f]+$' ;;
    none) expect_no check.txt '#0 ' ;;
  esac
}

verify_glog_app() {
  SOTTO_FORMAT=json "$@" 2>glog.txt
  expect glog.txt '"message":"written for glog"'
}

verify_spdlog_app() {
  SOTTO_CONSOLE=stdout SOTTO_FORMAT=json "$@" >spdlog.txt
  expect spdlog.txt '"message":"written for spdlog"'
}

verify_tvm_app() {
  SOTTO_FORMAT=json "$@" 2>tvm.txt
  expect tvm.txt '"message":"written for TVM"'
}

verify_one_state() {
  "$@" 2>parts.txt
  expect parts.txt '\] in the host, version [0-9]{3,}$'
  expect parts.txt '\] in the part, 1$'
}

# For a program built with the floor info,app.cpp@dispatch=1.
verify_floor() {
  SOTTO_LOG=9 "$@" statements 2>floor.txt
  expect floor.txt 'on a channel$'
  expect_no floor.txt '\] visit'
}
