/* The page as a recorder sees it. No function here runs any script. */
#pragma once

#include "base/bytes.h"
#include "engine/engine.h"

/* It changes whenever the page's tree does, and is 0 while there is none. */
uint64_t dom_version(JSContext *ctx);

/* Appends a line for each element, shadow root and run of text: its depth, one of `<`, `#` and `"`, and the rest of its
 * tag, its mode or its text. A tab and a control's state may follow. `controls` gets the nodes that can have one. */
void dom_outline(JSContext *ctx, Bytes *lines, Bytes *controls);

/* It changes whenever their states may have. */
uint64_t dom_state_version(JSContext *ctx);

/* A hash of their states, which change without the version. Only call it while that is the same. */
uint64_t dom_hash_controls(const Bytes *controls);
