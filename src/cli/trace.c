#include "cli/commands.h"

int command_trace(const Options *options)
{
    cli_fail("trace is not built yet.");
}

int trace_two_orders(const Options *options, const char *failing_token, const char *default_token)
{
    cli_fail("trace is not built yet.");
}
