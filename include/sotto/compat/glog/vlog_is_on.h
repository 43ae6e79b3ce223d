// VLOG_IS_ON and SetVLOGLevel, which are in logging.h with the rest.
#pragma once

#include "logging.h"
