#include "api/common/natives.h"

bool language_install(JSContext *ctx)
{
    return true;
}
