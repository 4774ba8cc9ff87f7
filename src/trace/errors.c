#include "trace/errors.h"

#include "engine/stacks.h"
#include "engine/weak.h"
#include "trace/recorder.h"

static bool is_same(JSContext *ctx, JSValueConst kept, JSValueConst error, uint32_t text)
{
    if (!JS_IsObject(kept))
        return !JS_IsObject(error) && (uint32_t)JS_VALUE_GET_INT(kept) == text;
    JSValue target = weak_get(ctx, kept);
    bool same = JS_IsObject(target) && JS_SameValue(ctx, target, error);
    JS_FreeValue(ctx, target);
    return same;
}

static uint32_t number_of(Recorder *recorder, JSValueConst error, uint32_t text)
{
    Errors *errors = &recorder->errors;
    JSContext *ctx = recorder->loop->ctx;
    for (uint32_t number = errors->count; number > 0 && errors->count - number < ERRORS_KEPT; number--) {
        if (is_same(ctx, errors->latest[number % ERRORS_KEPT], error, text))
            return number;
    }
    JSValue kept = JS_IsObject(error) ? weak_new(ctx, error) : JS_NewInt32(ctx, (int32_t)text);
    if (JS_IsException(kept)) {
        JS_FreeValue(ctx, JS_GetException(ctx));
        return 0;
    }
    values_replace(ctx, &errors->latest[++errors->count % ERRORS_KEPT], kept);
    JS_FreeValue(ctx, kept);
    return errors->count;
}

/* Past the limit of steps, this is all that is known of where it came from. */
static uint32_t place_of(Recorder *recorder, JSValueConst error)
{
    Bytes place = {0};
    recorder->loop->muted++;
    bool found = stacks_place_of_error(recorder->loop->ctx, error, &place) && !place.failed;
    recorder->loop->muted--;
    uint32_t text = found ? recording_text(recorder->recording, place.data, place.length) : 0;
    bytes_free(&place);
    return text;
}

void errors_note(Recorder *recorder, ErrorNews news, JSValueConst error)
{
    if (JS_HasException(recorder->loop->ctx) || recorder->recording->full)
        return;
    uint32_t text = heap_error_text(&recorder->heap, error), number = number_of(recorder, error, text);
    uint32_t place = news == ERROR_UNHANDLED ? place_of(recorder, error) : 0;
    recorder_add(recorder, EVENT_ERROR, RECORDER_FIELDS(news, text, number, place));
}

void errors_note_uncaught(Recorder *recorder, JSValueConst error)
{
    uint32_t text = heap_error_text(&recorder->heap, error), number = number_of(recorder, error, text);
    uint32_t place = place_of(recorder, error);
    recorder_add(recorder, EVENT_UNCAUGHT, RECORDER_FIELDS(text, number, place));
}

void errors_free(Recorder *recorder)
{
    values_free(recorder->loop->ctx, recorder->errors.latest, ERRORS_KEPT);
    recorder->errors = (Errors){0};
}
