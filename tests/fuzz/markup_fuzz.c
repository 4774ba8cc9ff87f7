/* Any text is safe for the short cut through markup. What it accepts must read back the same once it is serialised.
 * tests/cli/markup.test.mjs compares it with the full parser, which is too slow to run here. */
#include <assert.h>

#include "api/dom/dom.h"
#include "runtime/runtime.h"

/* False if the short cut gives up. */
static bool rewrite(Node *context, Bytes *markup, Bytes *result)
{
    const char *text = bytes_text(markup);
    JSValue fragment = markup_parse(context, text, markup->length);
    bool ok = JS_IsObject(fragment) && serialize_html(node_of(fragment), false, result);
    JS_FreeValue(context->dom->ctx, dom_finish(context->dom, fragment));
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Node *context;
    if (!context) {
        RuntimeOptions options = {runtime_find_host("browser"), .memory_limit = 256 << 20, .stack_size = 4 << 20};
        const char *script = "document.createElement('div')";
        context = node_of(JS_Eval(runtime_new(&options)->loop->ctx, script, strlen(script), "fuzz", 0));
    }
    /* The first round settles what is not valid UTF-8. */
    Bytes rounds[4] = {0};
    bytes_append(&rounds[0], data, size);
    size_t count = 1;
    while (count < COUNT_OF(rounds) && rewrite(context, &rounds[count - 1], &rounds[count]))
        count++;
    assert(count < COUNT_OF(rounds) || strcmp(bytes_text(&rounds[2]), bytes_text(&rounds[3])) == 0);
    for (size_t i = 0; i < COUNT_OF(rounds); i++)
        bytes_free(&rounds[i]);
    return 0;
}
