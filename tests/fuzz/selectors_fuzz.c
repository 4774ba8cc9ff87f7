/* Any text is refused with a SyntaxError, or else a query finds just the elements that match it one by one. */
#include <rondo.h>
#include <stdio.h>
#include <stdlib.h>

static const char script[] =
    "document.body.innerHTML = `<p id=a class='x y' lang=en-GB><b title='1 2'>t</b><i></i></p>`.repeat(2) +"
    "  '<ul id=b>' + '<li class=x></li>'.repeat(18) + '</ul><svg><linearGradient/></svg><input id=c checked>';"
    "const all = [...document.querySelectorAll('*')];"
    "function check(selector) {"
    "  let found;"
    "  try {"
    "    found = [...document.querySelectorAll(selector)];"
    "  } catch (error) {"
    "    if (error.name === 'SyntaxError') return;"
    "    throw error;"
    "  }"
    "  if (/scope|&/i.test(selector)) return;"
    "  if (all.some((each) => each.matches(selector) !== found.includes(each))) throw new Error('they differ');"
    "}";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static rondo *runtime;
    if (!runtime) {
        runtime = rondo_new(&(rondo_options){.host = RONDO_HOST_BROWSER});
        rondo_load_source(runtime, "fuzz", script);
    }
    rondo_value text = {.type = RONDO_STRING, .data = size ? (const char *)data : "", .length = size};
    rondo_value result = rondo_call(runtime, "check", &text, 1);
    if (result.type == RONDO_ERROR) {
        fprintf(stderr, "%s\n", result.data);
        abort();
    }
    return 0;
}
