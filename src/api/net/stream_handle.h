/* The script object for one of the world's streams: `StreamHandle` in lib/bindings/net/sockets.d.ts. */
#pragma once

#include "loop/door.h"
#include "world/network.h"

bool stream_handle_define(JSContext *ctx);

/* Each takes over the stream, and closes it on failure. */
JSValue stream_handle_new(Loop *loop, NetStream *stream);
JSValue stream_handle_new_listener(Loop *loop, NetStream *stream, JSValueConst on_accepted);
/* This takes over the callback too. */
JSValue stream_handle_new_connecting(Loop *loop, NetStream *stream, Callback *on_connected);

/* `binding('sockets').list`. */
JSValue stream_handle_list(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv);
