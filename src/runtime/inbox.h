/* Where other threads leave the outcomes of an embedder's promises. It lasts until the last of those is settled. */
#pragma once

#include "loop/loop.h"
#include "rondo.h"

typedef struct Inbox Inbox;

/* NULL if memory ran out. */
Inbox *inbox_new(Loop *loop);

/* Call before the loop is freed. */
void inbox_close(Inbox *inbox);

/* Queues a task for each promise that has been settled. Settling one wakes the loop's world. */
void inbox_collect(Inbox *inbox);

/* Returns the script's side of a new promise, and gives the embedder's. On an exception that is NULL. */
JSValue inbox_promise(Inbox *inbox, rondo_promise **promise);
