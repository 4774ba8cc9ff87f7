#include "api/common/natives.h"

bool stack_traces_install(JSContext *ctx)
{
    return true;
}
