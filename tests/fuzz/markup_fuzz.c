/* The short cut for `innerHTML` gives what the full parser does, which a carriage return and an observer enforce. */
#include "page.h"

static const char script[] = "new MutationObserver(() => {}).observe(document, {childList: true});"
                             "function check(markup) {"
                             "  const [quick, full] = [0, 1].map(() => document.createElement('div'));"
                             "  quick.innerHTML = markup;"
                             "  full.innerHTML = '<!--\\r-->' + markup;"
                             "  full.firstChild.remove();"
                             "  if (!quick.isEqualNode(full)) throw new Error(quick.innerHTML + ' ' + full.innerHTML);"
                             "}";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_page(script, data, size);
}
