#pragma once

#include "engine/engine.h"

/* Adds to a new realm what the engine lacks of the language. */
bool language_install(JSContext *ctx);
