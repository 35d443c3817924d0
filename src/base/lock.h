// An exclusive lock on a folder or a file, which dies with its process.
//
// Many cluster file systems have no flock, or one that holds only within a node. So the lock is a
// file that names its owner, who keeps it open and touches it twice a second. On the owner's
// machine /proc tells at once whether it is still held. From anywhere else, a lock counts as
// abandoned if it has not been touched during five seconds of watching.
#ifndef HC_BASE_LOCK_H
#define HC_BASE_LOCK_H

#include "base/common.h"

#define HC_LOCK_NAME ".hypercol-lock"

typedef struct hc_lock hc_lock;

// The folder must exist. NULL, with an error that names the owner, if a live process holds it.
hc_lock *hc_lock_folder(const char *folder);
// The same for a file, whose lock lies beside it. The file need not exist.
hc_lock *hc_lock_file(const char *path);
// Whether another process has taken it over, because this one was suspended. Takes NULL.
bool hc_lock_is_lost(const hc_lock *lock);
// Takes NULL. The folder may have been renamed meanwhile.
void hc_unlock(hc_lock *lock);

#endif
