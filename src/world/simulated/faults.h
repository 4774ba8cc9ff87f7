/* Failures of the environment, which --fault allows: one in a run, of an asynchronous call that Linux could fail so. */
#pragma once

#include "world/world.h"

/* As bits, so that a code can list where it can happen. */
typedef enum FaultSite {
    FAULT_AT_OPEN = 1 << 0,     /* The call needs a descriptor. */
    FAULT_AT_CREATE = 1 << 1,   /* It adds a name. */
    FAULT_AT_WRITE = 1 << 2,    /* It stores bytes. */
    FAULT_AT_DISK = 1 << 3,     /* It reads or changes what is on the disk. */
    FAULT_AT_CONNECT = 1 << 4,  /* Over TCP, */
    FAULT_AT_TRANSFER = 1 << 5, /* as is this. */
} FaultSite;

typedef struct Fault {
    int error;       /* A negative errno, or 0. */
    bool is_partial; /* Half of the bytes are written first. */
} Fault;

/* CHOICE: whether the operation fails here. `sites` is made of FaultSite. */
Fault sim_fault(World *world, Cause operation, int sites, bool may_be_partial);
