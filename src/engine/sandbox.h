/* A global object that is a live view of another object, as that of a `vm` context is. */
#pragma once

#include "engine/realm.h"

/* Before any script has run in the realm. False with an exception. */
bool sandbox_attach(Realm *realm, JSValueConst sandbox);

/* Call just ahead of running a script, in any realm. False with an exception. */
bool sandbox_declare(JSContext *ctx, JSValueConst script);
