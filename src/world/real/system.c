/* The facts of the real process and machine. */
#include "world/real/system.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "world/real/internal.h"

static int append_from(int (*read)(char *buffer, size_t *size), Bytes *out)
{
    char buffer[PATH_MAX + 1];
    size_t size = sizeof buffer;
    int error = read(buffer, &size);
    if (!error)
        bytes_append(out, buffer, size);
    return error;
}

static int append_kernel_text(SystemText which, Bytes *out)
{
    uv_utsname_t name;
    int error = uv_os_uname(&name);
    const char *texts[] = {name.sysname, name.release, name.version, name.machine};
    if (!error)
        bytes_append_text(out, texts[which - SYSTEM_KERNEL_NAME]);
    return error;
}

static int append_user_text(SystemText which, Bytes *out)
{
    uv_passwd_t user;
    int error = uv_os_get_passwd(&user);
    if (error)
        return error;
    const char *texts[] = {user.username, user.homedir, user.shell ? user.shell : ""};
    bytes_append_text(out, texts[which - SYSTEM_USER_NAME]);
    uv_os_free_passwd(&user);
    return 0;
}

static int text(World *world, SystemText which, Bytes *out)
{
    switch (which) {
    case SYSTEM_EXECUTABLE:
        return append_from(uv_exepath, out);
    case SYSTEM_INVOKED_AS:
        bytes_append_text(out, program_invocation_name);
        return 0;
    case SYSTEM_HOST_NAME:
        return append_from(uv_os_gethostname, out);
    case SYSTEM_IO_VERSION:
        bytes_append_text(out, uv_version_string());
        return 0;
    case SYSTEM_USER_NAME:
    case SYSTEM_USER_HOME:
    case SYSTEM_USER_SHELL:
        return append_user_text(which, out);
    default:
        return append_kernel_text(which, out);
    }
}

static double number(World *world, SystemNumber which)
{
    double values[3] = {0};
    size_t size = 0;
    switch (which) {
    case SYSTEM_PID:
        return getpid();
    case SYSTEM_PARENT_PID:
        return getppid();
    case SYSTEM_UID:
        return getuid();
    case SYSTEM_EFFECTIVE_UID:
        return geteuid();
    case SYSTEM_GID:
        return getgid();
    case SYSTEM_EFFECTIVE_GID:
        return getegid();
    case SYSTEM_PARALLELISM:
        return uv_available_parallelism();
    case SYSTEM_UPTIME:
        uv_uptime(values);
        return values[0];
    case SYSTEM_TOTAL_MEMORY:
        return (double)uv_get_total_memory();
    case SYSTEM_FREE_MEMORY:
        return (double)uv_get_free_memory();
    case SYSTEM_AVAILABLE_MEMORY:
        return (double)uv_get_available_memory();
    case SYSTEM_CONSTRAINED_MEMORY:
        return (double)uv_get_constrained_memory();
    case SYSTEM_RESIDENT_MEMORY:
        uv_resident_set_memory(&size);
        return (double)size;
    default:
        uv_loadavg(values);
        return values[which - SYSTEM_LOAD_1];
    }
}

static double heap_size(World *world, double counted)
{
    return counted;
}

static double microseconds(uv_timeval_t time)
{
    return (double)time.tv_sec * 1e6 + (double)time.tv_usec;
}

static void usage(World *world, bool this_thread, SystemUsage *out)
{
    uv_rusage_t used = {0};
    (this_thread ? uv_getrusage_thread : uv_getrusage)(&used);
    *out = (SystemUsage){
        .user_time = microseconds(used.ru_utime),
        .system_time = microseconds(used.ru_stime),
        .peak_resident = (double)used.ru_maxrss,
        .minor_faults = (double)used.ru_minflt,
        .major_faults = (double)used.ru_majflt,
        .blocks_read = (double)used.ru_inblock,
        .blocks_written = (double)used.ru_oublock,
        .voluntary_switches = (double)used.ru_nvcsw,
        .involuntary_switches = (double)used.ru_nivcsw,
    };
}

static int groups(World *world, Bytes *out)
{
    int count = getgroups(0, NULL);
    gid_t *ids = calloc((size_t)count + 1, sizeof *ids);
    if (!ids)
        return -ENOMEM;
    count = getgroups(count, ids);
    int error = count < 0 ? -errno : 0;
    for (int i = 0; i < count; i++)
        bytes_append(out, &(int64_t){ids[i]}, sizeof(int64_t));
    free(ids);
    return error;
}

static int processors(World *world, Bytes *out)
{
    uv_cpu_info_t *found;
    int count, error = uv_cpu_info(&found, &count);
    if (error)
        return error;
    for (int i = 0; i < count; i++) {
        const struct uv_cpu_times_s *times = &found[i].cpu_times;
        SystemProcessor processor = {
            .megahertz = found[i].speed,
            .user = (double)times->user,
            .nice = (double)times->nice,
            .system = (double)times->sys,
            .idle = (double)times->idle,
            .interrupts = (double)times->irq,
        };
        snprintf(processor.model, sizeof processor.model, "%s", found[i].model);
        bytes_append(out, &processor, sizeof processor);
    }
    uv_free_cpu_info(found, count);
    return 0;
}

static int interfaces(World *world, Bytes *out)
{
    uv_interface_address_t *found;
    int count, error = uv_interface_addresses(&found, &count);
    if (error)
        return error;
    for (int i = 0; i < count; i++) {
        SystemInterface entry = {
            .is_ipv6 = found[i].address.address4.sin_family == AF_INET6,
            .is_internal = found[i].is_internal,
        };
        snprintf(entry.name, sizeof entry.name, "%s", found[i].name);
        memcpy(entry.hardware_address, found[i].phys_addr, sizeof entry.hardware_address);
        if (entry.is_ipv6) {
            uv_ip6_name(&found[i].address.address6, entry.address, sizeof entry.address);
            uv_ip6_name(&found[i].netmask.netmask6, entry.netmask, sizeof entry.netmask);
            entry.scope = found[i].address.address6.sin6_scope_id;
        } else {
            uv_ip4_name(&found[i].address.address4, entry.address, sizeof entry.address);
            uv_ip4_name(&found[i].netmask.netmask4, entry.netmask, sizeof entry.netmask);
        }
        bytes_append(out, &entry, sizeof entry);
    }
    uv_free_interface_addresses(found, count);
    return 0;
}

static char *const *environment(World *world)
{
    return environ;
}

/* The C library has one zone for all threads, so an embedder's process keeps its own. */
static void set_time_zone(World *world, const char *zone)
{
    if (!real_options(world)->owns_process)
        return;
    if (zone)
        setenv("TZ", zone, true);
    else
        unsetenv("TZ");
    tzset();
}

static int directory(World *world, Bytes *out)
{
    return append_from(uv_cwd, out);
}

static int change_directory(World *world, const char *path)
{
    return uv_chdir(path);
}

static int change_umask(World *world, int mask)
{
    /* POSIX cannot read the mask without setting it. A file made meanwhile on another thread is private, not open. */
    mode_t old = umask(mask < 0 ? 077 : (mode_t)mask);
    if (mask < 0)
        umask(old);
    return (int)old;
}

static int priority(World *world, int pid, int *out)
{
    return uv_os_getpriority(pid, out);
}

static int set_priority(World *world, int pid, int value)
{
    return uv_os_setpriority(pid, value);
}

static int output_room(World *world, int descriptor)
{
    return -1;
}

static bool watches_io(World *world)
{
    return CONTAINER_OF(world, RealWorld, world)->has_uv;
}

static int poll_descriptor(World *world)
{
    uv_loop_t *uv = real_uv(world);
    return uv ? uv_backend_fd(uv) : -1;
}

/* libuv adds new handles to its descriptor only when it polls. */
static bool needs_poll(World *world)
{
    uv_loop_t *uv = watches_io(world) ? real_uv(world) : NULL;
    return uv && uv_loop_alive(uv) && uv_backend_timeout(uv) == 0;
}

const WorldSystem real_system = {
    .text = text,
    .number = number,
    .heap_size = heap_size,
    .usage = usage,
    .groups = groups,
    .processors = processors,
    .interfaces = interfaces,
    .environment = environment,
    .set_time_zone = set_time_zone,
    .directory = directory,
    .change_directory = change_directory,
    .umask = change_umask,
    .priority = priority,
    .set_priority = set_priority,
    .descriptor_kind = real_descriptor_kind,
    .output_room = output_room,
    .reopen = real_reopen,
    .window_size = real_window_size,
    .set_raw_mode = real_set_raw_mode,
    .restore_descriptors = real_restore_descriptors,
    .kill = real_kill,
    .watch_signal = real_watch_signal,
    .unwatch_signal = real_unwatch_signal,
    .spawn = real_spawn,
    .forget_child = real_forget_child,
    .run_child = real_run_child,
    .replace_process = real_replace_process,
    .find_identity = real_find_identity,
    .change_identity = real_change_identity,
    .watches_io = watches_io,
    .poll_descriptor = poll_descriptor,
    .needs_poll = needs_poll,
};

#ifdef __SANITIZE_THREAD__
#include <dlfcn.h>
#include <stdarg.h>
#include <sys/syscall.h>

/* libuv closes descriptors through this function, which ThreadSanitizer does not watch. It would then report a race
 * whenever another thread got the same number. */
__attribute__((visibility("default"))) long syscall(long number, ...)
{
    long values[6];
    va_list list;
    va_start(list, number);
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = va_arg(list, long);
    va_end(list);
    if (number == SYS_close)
        return close((int)values[0]);
    long (*next)(long, ...) = dlsym(RTLD_NEXT, "syscall");
    return next(number, values[0], values[1], values[2], values[3], values[4], values[5]);
}
#endif
