#include "engine/bytecode.h"

typedef struct ReadAhead {
    JSRuntime *rt;
    Table scripts; /* By the address of their bytes. */
} ReadAhead;

static JSValue script_at(const TableEntry *entry)
{
    return JS_MKPTR(JS_TAG_FUNCTION_BYTECODE, entry->pointer);
}

static void close_read_ahead(void *part)
{
    ReadAhead *ahead = part;
    for (size_t i = 0; i < ahead->scripts.capacity; i++) {
        if (ahead->scripts.entries[i].key)
            JS_FreeValueRT(ahead->rt, script_at(&ahead->scripts.entries[i]));
    }
    table_free(&ahead->scripts);
}

static const PartType read_ahead_type = {sizeof(ReadAhead), close_read_ahead};

JSValue bytecode_read(JSContext *ctx, const uint8_t *bytes, size_t length)
{
    Engine *engine = engine_of(ctx);
    ReadAhead *ahead = ctx == engine->ctx ? table_get(&engine->parts.by_type, (uintptr_t)&read_ahead_type) : NULL;
    const TableEntry *entry = ahead ? table_find(&ahead->scripts, (uintptr_t)bytes) : NULL;
    if (!entry)
        return JS_ReadObject(ctx, bytes, length, JS_READ_OBJ_BYTECODE);
    JSValue script = script_at(entry);
    table_remove(&ahead->scripts, (uintptr_t)bytes);
    return script;
}

void bytecode_read_ahead(Engine *engine, const uint8_t *bytes, size_t length)
{
    ReadAhead *ahead = parts_get(&engine->parts, &read_ahead_type);
    /* Near its limit, the program needs the room itself. */
    if (!ahead || table_find(&ahead->scripts, (uintptr_t)bytes) || JS_HasException(engine->ctx) ||
        engine->heap_size + length * 16 > engine->memory_limit / 2)
        return;
    ahead->rt = engine->rt;
    JSValue script = JS_ReadObject(engine->ctx, bytes, length, JS_READ_OBJ_BYTECODE);
    TableEntry *entry = JS_IsException(script) ? NULL : table_put(&ahead->scripts, (uintptr_t)bytes);
    if (entry)
        entry->pointer = JS_VALUE_GET_PTR(script);
    else
        JS_FreeValue(engine->ctx, JS_IsException(script) ? JS_GetException(engine->ctx) : script);
}
