/* Any report that is accepted can be merged, and written in every form. */
#include "explore/reports/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Bytes text = {0}, out = {0};
    bytes_append(&text, data, size);
    Report shard, whole = {0};
    Table seen = {0};
    if (report_read_json(&shard, bytes_text(&text), size, &out) && report_merge(&whole, &seen, &shard, &out)) {
        report_end_merge(&whole, &seen);
        report_write_text(&whole, true, &out);
        report_write_json(&whole, SIZE_MAX, &out);
        report_write_junit(&whole, true, &out);
    }
    report_free(&shard);
    report_free(&whole);
    table_free(&seen);
    bytes_free(&text);
    bytes_free(&out);
    return 0;
}
