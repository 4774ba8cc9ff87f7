/* The three hosts. tests/cases/node/RULES.md and tests/cases/browser/RULES.md have their rules, as recorded. */
#pragma once

#include "loop/host.h"

extern const Host node_host, node10_host, browser_host;
