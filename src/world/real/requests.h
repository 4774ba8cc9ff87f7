/* The `request` and `cancel` of the real network. */
#pragma once

#include "world/network.h"

int real_request(World *world, NetRequest *request, bool wait);
void real_request_cancel(NetRequest *request);
void real_request_resume(NetRequest *request);
