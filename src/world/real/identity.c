/* The users and groups of the real process. */
#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "world/real/system.h"

/* Room for one entry of the system's lists, with all the members of a large group. */
enum { ENTRY_SIZE = 64 * 1024 };

int64_t real_find_identity(World *world, bool is_group, const char *name)
{
    char texts[ENTRY_SIZE];
    struct group group, *found_group = NULL;
    struct passwd user, *found_user = NULL;
    if (is_group)
        getgrnam_r(name, &group, texts, sizeof texts, &found_group);
    else
        getpwnam_r(name, &user, texts, sizeof texts, &found_user);
    return found_group ? (int64_t)group.gr_gid : found_user ? (int64_t)user.pw_uid : -1;
}

static int take_groups_of(uint32_t id, uint32_t extra_group)
{
    uv_passwd_t user;
    int error = uv_os_get_passwd2(&user, id);
    if (error)
        return error;
    error = initgroups(user.username, extra_group) < 0 ? -errno : 0;
    uv_os_free_passwd(&user);
    return error;
}

int real_change_identity(World *world, IdentityChange change, const uint32_t *ids, size_t count)
{
    if (change == IDENTITY_GROUPS_OF_USER)
        return take_groups_of(ids[0], ids[1]);
    int result = change == IDENTITY_USER              ? setuid(ids[0])
                 : change == IDENTITY_EFFECTIVE_USER  ? seteuid(ids[0])
                 : change == IDENTITY_GROUP           ? setgid(ids[0])
                 : change == IDENTITY_EFFECTIVE_GROUP ? setegid(ids[0])
                                                      : setgroups(count, ids);
    return result < 0 ? -errno : 0;
}
