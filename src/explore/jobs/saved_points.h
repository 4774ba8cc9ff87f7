/* Lets an order start from the latest point that it shares with an earlier one.
 *
 * A run is a function of its picks, so the memory ahead of a choice is the same in all runs whose picks agree until
 * then. Points are saved only on the part of a run that its order has laid down, since the orders that are asked for
 * next tend to share that part. */
#pragma once

#include "explore/jobs/order.h"

typedef struct SavedPoints SavedPoints;

/* Call before the mark is set. It lasts as long as the process, and no rewind undoes it. NULL if there is no room. */
SavedPoints *saved_points_new(void);

/* Rewinds to the latest point that suits the order, which may be the mark. Returns only if it cannot. */
void saved_points_resume(SavedPoints *points, const Order *order);

/* The run is about to make a choice, having made only those that its order shares. Saves it there if that pays, in a
 * run of about `usual_choices`. Returns true each time that another order resumes there. */
bool saved_points_pass(SavedPoints *points, const Path *path, uint32_t usual_choices);
