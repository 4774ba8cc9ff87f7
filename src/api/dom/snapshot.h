/* The page as a recorder sees it. Neither function runs any script. */
#pragma once

#include "engine/engine.h"

/* It changes whenever the page's document does, and is 0 while there is none. */
uint64_t dom_version(JSContext *ctx);

/* Appends the document's markup. False if there is no document, or if memory ran out. */
bool dom_serialize_document(JSContext *ctx, Bytes *html);
