/* Any text is refused with a SyntaxError, or else a query finds just the elements that match it one by one. */
#include "page.h"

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
    return fuzz_page(script, data, size);
}
