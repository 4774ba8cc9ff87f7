/* inotify, as libuv uses it: one queue for each thread. https://man7.org/linux/man-pages/man7/inotify.7.html */
#pragma once

#include <sys/inotify.h>

#include "world/simulated/files/overlay.h"

/* It hears nothing until watches_begin. */
int watches_add(Overlay *overlay, FileWatch *watch, Inode *inode, const char *path);
void watches_begin(FileWatch *watch);
void watches_remove(FileWatch *watch);

/* Whether a change to the file, which may be NULL, would be reported. */
static inline bool watches_see(const Inode *inode)
{
    return inode && (inode->watches || (inode->entry && inode->parent->watches));
}

/* Each takes one of inotify's bits. To the file's own watches; to those of the place's directory; and to both. */
void watches_tell_self(Overlay *overlay, Inode *inode, uint32_t mask);
void watches_tell_name(Overlay *overlay, const Place *place, uint32_t mask);
void watches_tell_change(Overlay *overlay, Inode *inode, uint32_t mask);

/* The file has no name and no descriptor left. */
void watches_tell_gone(Overlay *overlay, Inode *inode);
