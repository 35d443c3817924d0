// The signals that ask for a checkpoint: SIGUSR1 to go on after it, and the others to stop.
#ifndef HC_IO_CHECKPOINT_SIGNALS_H
#define HC_IO_CHECKPOINT_SIGNALS_H

// Call it before MPI starts. A second SIGINT or SIGQUIT ends the process at once.
void hc_catch_signals(void);
// The signal that has asked this process to stop, or 0.
int hc_stop_signal(void);
// Such as "SIGTERM", for a signal that is caught.
const char *hc_signal_name(int number);

// Every open column answers each SIGUSR1, so each counts the requests that it has seen. This gives
// the count for a new column, which answers only those that no other has.
int hc_answered_requests(void);
// Whether SIGUSR1 has arrived beyond the count, which it brings up to date.
int hc_take_checkpoint_request(int *seen);

#endif
