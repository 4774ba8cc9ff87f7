/* For a run that walks through many tests, each of which is judged by itself. */
#pragma once

#include "world/simulated/create.h"

/* What follows is named after the test. Unless it is inside another, it starts with no findings and no callbacks. */
void sim_begin_test(World *world, const char *id, bool is_inside);

/* Ends the run with the test, which has failed if there is an error. What it leaves undone is no hang. */
void sim_end_test(World *world, const char *error, size_t length);

void sim_set_bounds(World *world, const Bounds *bounds);

/* As in SimulationOptions. The computing so far is forgotten. */
void sim_set_patience(World *world, uint64_t milliseconds);

/* The real time that the running callback has taken so far no longer counts, as when it was spent in another order. */
void sim_renew_patience(World *world);

/* A runner reads the clock for its report, which is no choice. This is a part of the paths of its files. */
void sim_ignore_readings_in(World *world, const char *folder);

/* If the run has asked for a server that this machine really has, the words for that. */
const char *sim_missing_server(World *world);
