/* Atomics.wait, waitAsync and notify, over the world's threads. The engine's own could not be interrupted or simulated.
 * https://tc39.es/ecma262/#sec-waiter-record */
#pragma once

#include "engine/values.h"

JSValue waiters_wait(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv);
JSValue waiters_wait_async(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv);
JSValue waiters_notify(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv);
