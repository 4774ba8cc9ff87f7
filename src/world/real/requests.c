/* A page's requests to the outside, through libcurl on libuv's loop. */
#include "world/real/requests.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <errno.h>
#include <stdlib.h>

#include "base/dynamic.h"
#include "base/trust.h"
#include "world/real/real.h"

#undef curl_easy_setopt
#undef curl_easy_getinfo
#undef curl_multi_setopt
#undef curl_share_setopt

/* clang-format off */
#define CURL_FUNCTIONS(X) \
    X(curl_global_init) X(curl_easy_init) X(curl_easy_setopt) X(curl_easy_getinfo) X(curl_easy_perform) \
    X(curl_easy_cleanup) X(curl_easy_strerror) X(curl_slist_append) X(curl_slist_free_all) X(curl_multi_init) \
    X(curl_multi_setopt) X(curl_multi_add_handle) X(curl_multi_remove_handle) X(curl_multi_socket_action) \
    X(curl_multi_assign) X(curl_multi_info_read) X(curl_multi_cleanup) X(curl_easy_pause) X(curl_share_init) \
    X(curl_share_setopt) X(curl_share_cleanup)
/* clang-format on */

typedef struct Curl {
    struct {
        CURL_FUNCTIONS(DYNAMIC_FIELD)
    };
    CURLM *multi;
    CURLSH *cookies; /* Made on first use. */
    uv_timer_t *timer;
} Curl;

typedef struct Transfer {
    NetRequest *request;
    Curl *curl;
    CURL *easy; /* NULL if the request only has to end. */
    struct curl_slist *headers;
    Bytes head;
    bool has_head;
    const char *failure;
    uv_timer_t soon;
} Transfer;

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

static void close_curl(void *part)
{
    Curl *curl = part;
    if (!curl->multi)
        return;
    curl->curl_multi_cleanup(curl->multi);
    if (curl->cookies)
        curl->curl_share_cleanup(curl->cookies);
    uv_close((uv_handle_t *)curl->timer, free_handle);
}

static const PartType curl_part = {.size = sizeof(Curl), .close = close_curl};

static void free_transfer(uv_handle_t *handle)
{
    free(handle->data);
}

static void release(Transfer *transfer)
{
    if (transfer->easy) {
        transfer->curl->curl_multi_remove_handle(transfer->curl->multi, transfer->easy);
        transfer->curl->curl_easy_cleanup(transfer->easy);
        transfer->curl->curl_slist_free_all(transfer->headers);
    }
    bytes_free(&transfer->head);
    uv_close((uv_handle_t *)&transfer->soon, free_transfer);
}

void real_request_cancel(NetRequest *request)
{
    Transfer *transfer = request->transfer;
    if (transfer->easy)
        real_flush(transfer->soon.loop->data);
    release(transfer);
}

static void finish(Transfer *transfer, CURLcode result)
{
    NetRequest *request = transfer->request;
    const char *failure = result == CURLE_OK ? transfer->failure : transfer->curl->curl_easy_strerror(result);
    release(transfer);
    request->ended(request, failure);
}

static void drive(Curl *curl, curl_socket_t socket, int events)
{
    int count;
    curl->curl_multi_socket_action(curl->multi, socket, events, &count);
    for (CURLMsg *message; (message = curl->curl_multi_info_read(curl->multi, &count));) {
        Transfer *transfer;
        curl->curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
        finish(transfer, message->data.result);
    }
}

static void on_socket_ready(uv_poll_t *poll, int status, int events)
{
    uv_os_fd_t socket = CURL_SOCKET_TIMEOUT;
    uv_fileno((uv_handle_t *)poll, &socket);
    int ready = (events & UV_READABLE ? CURL_CSELECT_IN : 0) | (events & UV_WRITABLE ? CURL_CSELECT_OUT : 0);
    drive(poll->data, socket, status < 0 ? CURL_CSELECT_ERR : ready);
}

static int watch_socket(CURL *easy, curl_socket_t socket, int wanted, void *data, void *watcher)
{
    Curl *curl = data;
    uv_poll_t *poll = watcher;
    if (wanted == CURL_POLL_REMOVE) {
        if (poll)
            uv_close((uv_handle_t *)poll, free_handle);
        return 0;
    }
    if (!poll) {
        poll = malloc(sizeof *poll);
        if (!poll || uv_poll_init_socket(curl->timer->loop, poll, socket) < 0) {
            free(poll);
            return -1;
        }
        poll->data = curl;
        curl->curl_multi_assign(curl->multi, socket, poll);
    }
    int events = (wanted & CURL_POLL_IN ? UV_READABLE : 0) | (wanted & CURL_POLL_OUT ? UV_WRITABLE : 0);
    return uv_poll_start(poll, events, on_socket_ready) < 0 ? -1 : 0;
}

static void on_curl_timer(uv_timer_t *timer)
{
    drive(timer->data, CURL_SOCKET_TIMEOUT, 0);
}

static int set_curl_timer(CURLM *multi, long delay, void *data)
{
    Curl *curl = data;
    if (delay < 0)
        uv_timer_stop(curl->timer);
    else
        uv_timer_start(curl->timer, on_curl_timer, (uint64_t)delay, 0);
    return 0;
}

/* Returns why libcurl cannot be used, or NULL. */
static const char *load_curl(Curl *curl, uv_loop_t *uv)
{
    if (curl->multi)
        return NULL;
    if (trust_load("libcurl.so.4", CURL_FUNCTIONS(DYNAMIC_NAME), curl))
        return "libcurl.so.4 could not be loaded";
    uv_timer_t *timer = malloc(sizeof *timer);
    if (!timer || curl->curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK || !(curl->multi = curl->curl_multi_init())) {
        free(timer);
        return "libcurl could not be started";
    }
    uv_timer_init(uv, timer);
    timer->data = curl;
    curl->timer = timer;
    curl->curl_multi_setopt(curl->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl->curl_multi_setopt(curl->multi, CURLMOPT_SOCKETDATA, curl);
    curl->curl_multi_setopt(curl->multi, CURLMOPT_TIMERFUNCTION, set_curl_timer);
    curl->curl_multi_setopt(curl->multi, CURLMOPT_TIMERDATA, curl);
    return NULL;
}

static size_t on_header_line(char *line, size_t one, size_t length, void *data)
{
    Transfer *transfer = data;
    if (transfer->has_head) /* A trailer. */
        return length;
    if (length == 0 || (line[0] != '\r' && line[0] != '\n'))
        return bytes_append(&transfer->head, line, length) ? length : 0;
    long status = 0;
    transfer->curl->curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
    transfer->has_head = status >= 200;
    if (transfer->has_head)
        transfer->request->head(transfer->request, transfer->head.data, transfer->head.length);
    transfer->head.length = 0;
    return length;
}

static size_t on_body(char *bytes, size_t one, size_t length, void *data)
{
    NetRequest *request = ((Transfer *)data)->request;
    if (request->is_full)
        return CURL_WRITEFUNC_PAUSE;
    request->data(request, bytes, length);
    return length;
}

void real_request_resume(NetRequest *request)
{
    Transfer *transfer = request->transfer;
    CURLcode result = transfer->curl->curl_easy_pause(transfer->easy, CURLPAUSE_CONT);
    if (result != CURLE_OK)
        finish(transfer, result);
}

static bool use_cookies(Transfer *transfer)
{
    Curl *curl = transfer->curl;
    if (!curl->cookies && (curl->cookies = curl->curl_share_init()))
        curl->curl_share_setopt(curl->cookies, CURLSHOPT_SHARE, CURL_LOCK_DATA_COOKIE);
    return curl->cookies && curl->curl_easy_setopt(transfer->easy, CURLOPT_SHARE, curl->cookies) == CURLE_OK &&
           curl->curl_easy_setopt(transfer->easy, CURLOPT_COOKIEFILE, "") == CURLE_OK;
}

static bool add_header(Transfer *transfer, const char *line)
{
    struct curl_slist *headers = transfer->curl->curl_slist_append(transfer->headers, line);
    if (headers)
        transfer->headers = headers;
    return headers != NULL;
}

static bool set_headers(Transfer *transfer, const char *lines)
{
    /* To libcurl `Name:` means "leave out your own", and `Name;` is an empty value. */
    bool ok = add_header(transfer, "Expect:");
    if (strncasecmp(lines, "content-type:", strlen("content-type:")) != 0 && !strcasestr(lines, "\ncontent-type:"))
        ok = ok && add_header(transfer, "Content-Type:");
    Bytes line = {0};
    for (const char *end; ok && (end = strstr(lines, "\r\n")); lines = end + 2) {
        size_t length = (size_t)(end - lines), name = strcspn(lines, ":");
        bool is_empty = name + 2 >= length;
        line.length = 0;
        bytes_format(&line, "%.*s%s", (int)(is_empty ? name : length), lines, is_empty ? ";" : "");
        ok = add_header(transfer, bytes_text(&line)) && !line.failed;
    }
    bytes_free(&line);
    return ok && transfer->curl->curl_easy_setopt(transfer->easy, CURLOPT_HTTPHEADER, transfer->headers) == CURLE_OK;
}

/* As in a browser, a proxy never stands between a page and its own machine. */
static bool bypass_proxy_for_loopback(Transfer *transfer)
{
    const char *others = getenv("no_proxy") ? getenv("no_proxy") : getenv("NO_PROXY");
    if (others && strcmp(others, "*") == 0)
        return true;
    Bytes hosts = {0};
    bool ok = bytes_format(&hosts, "localhost,127.0.0.0/8,::1,%s", others ? others : "") &&
              transfer->curl->curl_easy_setopt(transfer->easy, CURLOPT_NOPROXY, bytes_text(&hosts)) == CURLE_OK;
    bytes_free(&hosts);
    return ok;
}

static bool describe_request(Transfer *transfer, const NetRequest *request)
{
    __typeof__(curl_easy_setopt) *set = transfer->curl->curl_easy_setopt;
    CURL *easy = transfer->easy;
    set(easy, CURLOPT_PRIVATE, transfer);
    set(easy, CURLOPT_NOSIGNAL, 1L);
    set(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    set(easy, CURLOPT_HEADERFUNCTION, on_header_line);
    set(easy, CURLOPT_HEADERDATA, transfer);
    set(easy, CURLOPT_WRITEFUNCTION, on_body);
    set(easy, CURLOPT_WRITEDATA, transfer);
    set(easy, CURLOPT_NOBODY, (long)(strcmp(request->method, "HEAD") == 0));
    const char *authorities = trust_file();
    if (set(easy, CURLOPT_CAINFO, authorities) || set(easy, CURLOPT_PROXY_CAINFO, authorities) ||
        set(easy, CURLOPT_CAPATH, NULL) || set(easy, CURLOPT_PROXY_CAPATH, NULL))
        return false;
    if (request->body && (set(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body_length) ||
                          set(easy, CURLOPT_COPYPOSTFIELDS, request->body)))
        return false;
    return !set(easy, CURLOPT_PROTOCOLS_STR, "http,https") && !set(easy, CURLOPT_URL, request->url) &&
           !set(easy, CURLOPT_CUSTOMREQUEST, request->method) && !set(easy, CURLOPT_ACCEPT_ENCODING, "") &&
           set_headers(transfer, request->headers) && bypass_proxy_for_loopback(transfer) &&
           (!request->uses_cookies || use_cookies(transfer));
}

static const char *prepare(World *world, Transfer *transfer)
{
    Curl *curl = transfer->curl = parts_get(&world->parts, &curl_part);
    const char *failure = curl ? load_curl(curl, transfer->soon.loop) : "out of memory";
    if (failure)
        return failure;
    transfer->easy = curl->curl_easy_init();
    return transfer->easy && describe_request(transfer, transfer->request) ? NULL : "libcurl refused the request";
}

static void on_soon(uv_timer_t *timer)
{
    finish(timer->data, CURLE_OK);
}

int real_request(World *world, NetRequest *request, bool wait)
{
    uv_loop_t *uv = real_uv(world);
    if (!uv)
        return -errno;
    Transfer *transfer = calloc(1, sizeof *transfer);
    if (!transfer)
        return -ENOMEM;
    uv_timer_init(uv, &transfer->soon);
    transfer->soon.data = request->transfer = transfer;
    transfer->request = request;
    if (request->url) {
        real_flush(world);
        transfer->failure = prepare(world, transfer);
    }
    Curl *curl = request->url && !transfer->failure ? transfer->curl : NULL;
    if (wait) {
        finish(transfer, curl ? curl->curl_easy_perform(transfer->easy) : CURLE_OK);
        return 0;
    }
    if (curl && curl->curl_multi_add_handle(curl->multi, transfer->easy) != CURLM_OK)
        transfer->failure = "libcurl refused the request";
    if (!curl || transfer->failure)
        uv_timer_start(&transfer->soon, on_soon, 0, 0);
    return 0;
}
