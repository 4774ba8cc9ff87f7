/* The report as JUnit XML: one test case for each group of failures, or one that passes. */
#include "base/escape.h"
#include "explore/reports/report.h"

static void write_case(const Report *report, size_t number, Span test, const Bytes *message, const Bytes *details,
                       Bytes *out)
{
    bytes_append_text(out, "  <testcase classname=\"rondo.explore\" name=\"");
    escape_xml(out, report->program.data, report->program.length);
    if (test.length) {
        bytes_append_text(out, ": ");
        escape_xml(out, test.data, test.length);
    }
    if (number > 1)
        bytes_format(out, " (failure %zu)", number);
    bytes_format(out, "\" time=\"%.3f\">\n    ", number > 1 ? 0 : report->seconds);
    if (number > 0) {
        bytes_append_text(out, "<failure message=\"");
        escape_xml(out, message->data, message->length);
        bytes_append_text(out, "\">");
    } else {
        bytes_append_text(out, "<system-out>");
    }
    escape_xml(out, details->data, details->length);
    bytes_format(out, "</%s>\n  </testcase>\n", number > 0 ? "failure" : "system-out");
}

void report_write_junit(const Report *report, bool fails, Bytes *out)
{
    size_t failures = report->failures.count ? report->failures.count : fails;
    bytes_format(out,
                 "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                 "<testsuite name=\"rondo explore\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" time=\"%.3f\">\n",
                 failures ? failures : 1, failures, report->seconds);
    Bytes verdict = {0}, details = {0};
    report_write_verdict(report, &verdict);
    for (size_t i = 0, number = 0; i < report_count(report); i++) {
        if (!report_leads_group(report, report_outcome(report, i)))
            continue;
        details.length = 0;
        report_write_failure(report, report_outcome(report, i), false, &details);
        write_case(report, ++number, failure_test(span_of(&report_outcome(report, i)->error)), &verdict, &details, out);
    }
    if (!report->failures.count) {
        report_write_text(report, false, &details);
        write_case(report, failures, (Span){0}, &verdict, &details, out);
    }
    bytes_append_text(out, "</testsuite>\n");
    out->failed |= verdict.failed || details.failed;
    bytes_free(&verdict);
    bytes_free(&details);
}
