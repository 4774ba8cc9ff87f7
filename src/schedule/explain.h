/* Departures in words. They have places if the schedule was describing. */
#pragma once

#include "schedule/schedule.h"

/* "rename (cache.js:31) waited until readFile (cache.js:23) had run" */
void explain_departure(Bytes *text, const Schedule *schedule, const Departure *departure);

/* Why the run did not follow this planned departure. */
void explain_misfit(Bytes *text, const Schedule *schedule, const Departure *departure);
