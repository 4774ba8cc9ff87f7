#include "engine/allowance.h"

#include "engine/engine.h"

static bool has_room(Allowance *allowance, size_t size)
{
    return size <= allowance->limit && atomic_load(&allowance->used) <= allowance->limit - size;
}

bool claim_grow(JSContext *ctx, Claim *claim, size_t size)
{
    Engine *engine = engine_of(ctx);
    if (js_unlikely(!has_room(engine->allowance, size))) {
        engine_collect(engine);
        if (!has_room(engine->allowance, size)) {
            engine->refused_memory = true;
            JS_ThrowOutOfMemory(ctx);
            return false;
        }
    }
    atomic_fetch_add(&engine->allowance->used, size);
    *claim = (Claim){engine->allowance, claim->size + size};
    return true;
}

Claim claim_copy(const Claim *claim)
{
    if (claim->size)
        atomic_fetch_add(&claim->allowance->used, claim->size);
    return *claim;
}

void claim_release(Claim *claim)
{
    if (claim->size)
        atomic_fetch_sub(&claim->allowance->used, claim->size);
    claim->size = 0;
}
