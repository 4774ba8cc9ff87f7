#include "api/common/natives.h"

bool shared_memory_install(JSContext *ctx)
{
    return true;
}
