/* Follows a page's document. */
#pragma once

#include "trace/recorder.h"

/* Writes down how its markup has changed, if it has. */
void trace_dom(Recorder *recorder);
