// Draws an atom anew, as a patch of the residual: of what the dictionary fails to explain.
#ifndef HC_CONNECTIONS_DICTIONARY_REDRAW_H
#define HC_CONNECTIONS_DICTIONARY_REDRAW_H

#include "column/interface/conn.h"

// `parts` are the connections that hold the atom, from one code to the residual of each input. The
// atom becomes the strongest of a few patches that the key alone chooses, and has unit norm. False,
// with no change, if all those are zero. Collective.
bool hc_redraw_atom(hc_list parts, int64_t atom, uint64_t key);

#endif
