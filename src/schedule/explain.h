/* Departures in words. They have places and operands if the schedule's names describe. */
#pragma once

#include "schedule/schedule.h"

void explain_departure(Bytes *text, const Schedule *schedule, const Departure *departure);

/* A sentence for each thing that the run did otherwise than the default order, each with its terminator. Where an
 * operation's effect and its callback both waited, that is one thing. */
void explain_path(Bytes *sentences, const Schedule *schedule);

/* Where a plan stopped fitting the program, and why. */
void explain_misfit(Bytes *text, const Schedule *schedule, const Departure *departure);

/* "readFile of theme (app.js:17)". */
void explain_operation(Bytes *text, const Names *names, Cause cause);

/* A place, a path or a file's URL, as a path: from the current folder if it is inside that. Words may follow it. */
void explain_place(Bytes *text, const char *place);
