// Signals that ask for a checkpoint: SIGUSR1 to go on after it; SIGUSR2, SIGTERM and SIGINT to
// stop.
#ifndef HC_IO_CHECKPOINT_SIGNALS_H
#define HC_IO_CHECKPOINT_SIGNALS_H

// Call it before MPI starts. A second SIGINT ends the process at once.
void hc_catch_signals(void);
// The signal that has asked this process to stop, or 0.
int hc_stop_signal(void);
// Whether SIGUSR1 has arrived since the last call.
int hc_take_checkpoint_request(void);

#endif
