/* Moves buffers and objects into a clone and out of it. Each function throws if it fails. */
#pragma once

#include "engine/clone/state.h"

/* Whether each of the list could be transferred now. */
bool attachments_check(CloneState *state, const Clone *clone, const JSValue *list, const void *sender);

/* Detaches all of the list into the clone's first attachments, or none of it. */
bool attachments_detach(CloneState *state, Clone *clone, const JSValue *list);

JSValue attachment_open(CloneState *state, Clone *clone, size_t index);

/* The bytes of an ArrayBuffer, which stay its own. */
bool buffer_describe(CloneState *state, JSValueConst buffer, Attachment *contents);

/* An ArrayBuffer with a copy of the bytes. */
JSValue buffer_copy(CloneState *state, const Attachment *contents);
